"""The chart of one result."""

import altair as alt

from evalsql._commands import COMMANDS
from evalsql._errors import OptionError
from evalsql._output.charts import drawings, style, sweeps
from evalsql._output.charts.style import Chart, Row
from evalsql._output.view import View, key_text, visible
from evalsql._sql.dialects import quoted

_TITLES = {
    "confusion": "Confusion matrix",
    "roc": "ROC curve",
    "pr": "Precision-recall curve",
    "calibration": "Calibration",
    "lift": "Lift",
}
_MAX_POINTS = 500


def chart(view: View) -> Chart:
    if not view.look.chart:
        drawn = ", ".join(name for name, command in COMMANDS.items() if command.look.chart)
        raise OptionError(f"This result has no plot. There is one of {drawn}.")
    by_series, total = _series(view)
    names = list(by_series)
    rows = [row for each in by_series.values() for row in each]
    notes: list[str] = []
    title = _TITLES.get(view.look.chart, "")
    if view.look.chart == "metrics":
        drawing, title, notes = sweeps.chart(view, rows, names)
    elif view.look.chart in ("roc", "pr"):
        drawing = _curve(view.look.chart, by_series)
    else:
        drawing = getattr(drawings, view.look.chart)(rows, names)
    subtitle = f"by {', '.join(map(visible, view.keys))}" if view.keys else ""
    if total > len(names):
        subtitle += f": the first {len(names)} of {total:,}"
    lines = [line for line in (subtitle, *notes) if line]
    heading = alt.Title(title, subtitle=lines if notes else subtitle or alt.Undefined)
    return style.themed(drawing.properties(title=heading))


def _series(view: View) -> tuple[dict[str, list[Row]], int]:
    """As many series as there are colours, thinned to what a picture can show; and their total."""
    keys = ", ".join(map(quoted, view.keys))
    group = f"PARTITION BY {keys}" if keys else ""
    numbered = view.relation.project("*, row_number() OVER () AS evalsql_row").project(
        f"*, min(evalsql_row) OVER ({group}) AS evalsql_first, "
        f"count(*) OVER ({group}) AS evalsql_size"
    )
    kept = numbered.project(
        "*, dense_rank() OVER (ORDER BY evalsql_first) AS evalsql_series"
    ).filter(
        f"evalsql_series <= {len(style.COLOURS)} AND ("
        f"(evalsql_row - evalsql_first) % (1 + evalsql_size // {_MAX_POINTS}) = 0 "
        "OR evalsql_row = evalsql_first + evalsql_size - 1)"
    )
    found: dict[str, list[Row]] = {}
    for row in View(kept.order("evalsql_row"), view.look, view.keys).rows():
        name = ", ".join(key_text(row[key]) for key in view.keys)
        found.setdefault(name, []).append(
            row | {"series": name, "recall": row.get("tpr", row.get("recall"))}
        )
    return found, len(view.relation.project(keys).distinct()) if keys else 1


def _curve(command: str, by_series: dict[str, list[Row]]) -> Chart:
    lines: list[Row] = []
    points: list[Row] = []
    for rows in by_series.values():
        if rows[-1]["threshold"] is not None:
            lines += rows
        elif len(rows) > 1:
            # A model that gives only classes is its one true point, which comes before (1, 1).
            points.append(rows[-2])
    if command == "roc":
        return drawings.roc(lines, points, list(by_series))
    base_rates = sorted({round(rows[-1]["precision"], 3) for rows in by_series.values()})
    return drawings.pr(lines, points, list(by_series), base_rates)
