"""How a command's result is shown at a terminal and in a chart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Display:
    main: str = ""
    """The columns to keep when a table does not fit, the most wanted first."""
    paragraphs: str = ""
    """If given, a single row is shown as a card, with a paragraph starting at each of these."""
    form: str = "table"
    """The terminal layout: table, matrix, class_matrix, class_table, slices or cases."""
    chart: str = ""
    """The kind of chart, as _output/charts/plots.py names it. Empty if there is none."""
    kept: str = ""
    """The columns that a table keeps at any width, as it does the keys and `n`."""
    only: str = ""
    """If given, a table shows only these figures and `passed`, since the others are NULL."""
    minor_intervals: str = ""
    """The columns whose interval a table shows only if the main columns leave room."""
    takes_metric: bool = False
    """Whether --metric chooses the columns."""
