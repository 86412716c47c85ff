"""The cells of a confusion matrix of many classes, as the terminal and the heat map need them."""

import re
from collections.abc import Sequence

from duckdb import DuckDBPyRelation

from evalsql._output import groups
from evalsql._output.view import Row, View

_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def with_totals(view: View, most_groups: int | None) -> DuckDBPyRelation:
    """The first groups' cells, with their margins and their rank, the largest confusion first."""
    cells = groups.numbered(view, view.keys)
    if most_groups is not None:
        cells = cells.filter(f"evalsql_group <= {most_groups}")
    group = "PARTITION BY evalsql_group"
    return cells.project(
        f"""*,
        sum(n) OVER ({group}, actual) AS evalsql_of_actual,
        sum(n) OVER ({group}, predicted) AS evalsql_of_predicted,
        sum(n) OVER ({group}) AS evalsql_of_all,
        count(DISTINCT actual) OVER ({group}) AS evalsql_labels,
        greatest(evalsql_labels, count(DISTINCT predicted) OVER ({group})) AS evalsql_side,
        count(nullif(actual, predicted)) OVER ({group}) AS evalsql_confusions,
        row_number() OVER ({group}
            ORDER BY actual IS NOT DISTINCT FROM predicted, n DESC, evalsql_row
        ) AS evalsql_rank
        """
    ).project("*, n / nullif(evalsql_of_actual, 0) AS evalsql_share")


def sides(view: View, cells: Sequence[Row]) -> tuple[list[str], list[str]]:
    """The classes of the rows and of the columns. Stray predictions follow the diagonal."""
    actual = list(dict.fromkeys(cell["actual"] for cell in cells))
    named = {cell["predicted"] for cell in cells}.union(actual)
    if named.intersection(view.classes) >= set(actual):
        actual = [name for name in view.classes if name in named]
    return actual, actual + sorted(named.difference(actual), key=_by_value)


def _by_value(name: str | None) -> tuple[int, float, str]:
    if name is None:
        return (2, 0, "")
    return (0, float(name), name) if _NUMERAL.fullmatch(name) else (1, 0, name)
