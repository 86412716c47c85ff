"""A panel per figure: `gaps`, `drift` and `estimate`, and `auc` and `summary` over time."""

from collections.abc import Sequence

import altair as alt

from evalsql._errors import OptionError
from evalsql._output import groups
from evalsql._output.charts import estimates, expectations
from evalsql._output.charts.style import COLOURS, Chart
from evalsql._output.view import Row, View, key_text, visible

Panels = list[tuple[str, str, list[Row]]]
"""For each panel: its title, the title of its axis, and its points."""

KINDS = {
    "gaps": "Gaps from the baseline",
    "drift": "Drift from the baseline",
    "estimate": "Expected and observed",
    "over_time": "",
}
_MAX_GROUPS = 40
_MAX_PERIODS = 1_000
_MAX_SCORES = 12
_WIDE = 480
_HEIGHT = 200


def chart(view: View) -> Chart:
    kind = view.display.chart
    if kind == "over_time" and not view.every:
        raise OptionError("Without --time, this result has no plot. Add --time and --every.")
    keys = [key for key in view.keys if key != "period" or not view.every]
    # With neither periods nor groups, the score columns are themselves the rows of one panel.
    is_per_score = kind == "drift" and "model" in keys and len(view.keys) > 1
    if is_per_score:
        keys.remove("model")
    rows, notes = _rows(view, keys, is_per_score)
    series = list(dict.fromkeys(row["series"] for row in rows))
    if kind == "gaps":
        panels = _gaps(rows)
    elif kind == "drift":
        panels = _drift(rows, is_per_score)
    elif kind == "estimate":
        panels = [("", metric, own) for metric, own in _split(rows, "metric").items()]
        notes += expectations.legend(view.every)
    else:
        panels = [("", name, estimates.points(rows, name)) for name in _metrics(view)]
    drawn = []
    for title, axis, points in panels:
        if kind == "estimate":
            panel = expectations.panel(points, series, axis, view.every)
        elif view.every:
            panel = estimates.over_time(points, series, axis, view.every, kind != "over_time")
        else:
            panel = estimates.by_group(points, series, axis)
        panel = panel.properties(width=_WIDE, height=_HEIGHT) if view.every else panel
        drawn.append(panel.properties(title=alt.Title(title, fontSize=12)) if title else panel)
    heading = KINDS[kind] or f"{panels[0][1] if len(panels) == 1 else 'Metrics'} by {view.every}"
    return alt.concat(*drawn, columns=2).properties(
        title=alt.Title(heading, subtitle=notes or alt.Undefined)
    )


def _rows(view: View, keys: Sequence[str], is_per_score: bool) -> tuple[list[Row], list[str]]:
    """The rows that fit in a chart, and the subtitle lines that say which those are."""
    most = len(COLOURS) if view.every else _MAX_GROUPS
    named = [visible(key) for key in keys if key in view.shown_keys]
    notes = [f"by {', '.join(named)}"] if named else []
    kept = groups.numbered(view, keys)
    if (total := groups.count(view, keys)) > most:
        # Total rows sort last in the result, but must not be the ones that are cut.
        order = "total DESC, evalsql_group" if view.pooled else "evalsql_group"
        kept = kept.project(f"*, dense_rank() OVER (ORDER BY {order}) AS evalsql_rank")
        kept = kept.filter(f"evalsql_rank <= {most}")
        notes[0] += f": {'' if view.pooled else 'the first '}{most} of {total:,}"
    if is_per_score and (total := groups.count(view, ["model"])) > _MAX_SCORES:
        kept = kept.project("*, min(evalsql_row) OVER (PARTITION BY model) AS evalsql_start")
        kept = kept.project("*, dense_rank() OVER (ORDER BY evalsql_start) AS evalsql_score")
        kept = kept.filter(f"evalsql_score <= {_MAX_SCORES}")
        notes.append(f"The first {_MAX_SCORES} of {total:,} score columns")
    if view.every:
        if len(kept.filter("period IS NULL")):
            notes.append("Rows with no time are not drawn.")
        kept = kept.filter("period IS NOT NULL")
        if (total := len(kept.project("period").distinct())) > _MAX_PERIODS:
            kept = kept.project("*, dense_rank() OVER (ORDER BY period DESC) AS evalsql_age")
            kept = kept.filter(f"evalsql_age <= {_MAX_PERIODS}")
            notes.append(f"The last {_MAX_PERIODS:,} of {total:,} periods")
        if not total:
            raise OptionError("No row has a time, so this result has no plot.")
    unnamed = "" if view.every or keys else "the other rows"
    return [{**row, "series": view.name(row, keys) or unnamed} for row in groups.rows(kept)], notes


def _split(rows: Sequence[Row], column: str) -> dict[str, list[Row]]:
    parts: dict[str, list[Row]] = {}
    for row in rows:
        parts.setdefault(key_text(row[column]), []).append(row)
    return parts


def _gaps(rows: Sequence[Row]) -> Panels:
    beside = ("value", "baseline_value", "n")
    return [
        (metric, "Difference from the baseline", estimates.points(own, "diff", beside))
        for metric, own in _split(rows, "metric").items()
    ]


def _drift(rows: list[Row], is_per_score: bool) -> Panels:
    return [
        (score, column.upper(), estimates.points(own, column))
        for score, own in (_split(rows, "model") if is_per_score else {"": rows}).items()
        for column in ("psi", "ks")
        # A category has no order, and so no KS.
        if column == "psi" or any(row["ks"] is not None for row in own)
    ]


def _metrics(view: View) -> list[str]:
    figures = view.figures
    usual = ("auc", "partial_auc") if "auc" in figures else ("accuracy", "macro_f1", "macro_auc")
    names = view.chosen_metrics or [name for name in usual if name in figures]
    names = names or [name for name in figures[1:] if name != "passed"] or ["n"]
    bands = [{f"{name}_low", f"{name}_high"} for name in names]
    ends = {end for band in bands if band <= set(names) for end in band}
    return [name for name in names if name not in ends]
