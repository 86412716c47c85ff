"""One metric of `estimate`: what is expected, with its interval, and what the labels show."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from evalsql._commands.gate import MAX_EXCLUDED
from evalsql._output.charts import estimates
from evalsql._output.charts.style import COLOURS, GUIDE, Chart, chart_of, colour, dots
from evalsql._output.view import Row


def legend(every: str | None) -> list[str]:
    expected = "Line and band" if every else "Dot and bar"
    return [
        f"{expected}: expected, and its interval. Thin line: the baseline.",
        f"Diamond: observed, hollow while over {MAX_EXCLUDED:.0%} of the labels are yet to come.",
    ]


def panel(rows: Sequence[Row], series: Sequence[str], metric: str, every: str | None) -> Chart:
    expected = estimates.points(rows, "expected", ("baseline_value", "n"))
    observed = [
        {**point, "is_whole": row["n"] - row["n_labelled"] <= MAX_EXCLUDED * row["n"]}
        for row, point in zip(
            rows, estimates.points(rows, "observed", ("n_labelled", "n")), strict=True
        )
    ]
    # Groups may share a baseline, and then its line belongs to none of them.
    levels = {row["series"]: row["baseline_value"] for row in rows}
    is_shared = len(set(levels.values())) == 1
    baselines = [{"series": name, "level": level} for name, level in levels.items()]
    rule = chart_of(baselines[:1] if is_shared else baselines, "series", "level")
    thin: dict[str, Any] = {"aria": False, "color": GUIDE}
    ink: Chart = alt.value(COLOURS[1])
    if every:
        drawn = estimates.over_time(expected, series, metric, every)
        observed = [{**each, "period": estimates.stamp(each["period"])} for each in observed]
        marks = chart_of(observed, "series", "period", "y", "is_whole", "hover")
        marks = marks.encode(x="period:T", y="y:Q")
        line = rule.mark_rule(**thin).encode(y="level:Q")
        line = line if is_shared else line.encode(colour(series))
        ink = colour(series) if len(series) > 1 else ink
    else:
        drawn = estimates.by_group(expected, series, metric, from_zero=False)
        marks = chart_of(observed, "series", "y", "is_whole", "hover").encode(x="y:Q", y="series:N")
        line = rule.mark_rule(**thin).encode(x="level:Q")
        if not is_shared:
            line = rule.mark_tick(thickness=1, size=16, **thin).encode(x="level:Q", y="series:N")
    return drawn + line + _diamonds(marks, ink)


def _diamonds(marks: alt.Chart, ink: Chart) -> Chart:
    look: dict[str, Any] = {
        "shape": "diamond",
        "size": 90,
        "opacity": 1,
        "strokeWidth": 1.5,
        "aria": False,
    }
    whole = marks.transform_filter("datum.is_whole").mark_point(filled=True, **look)
    partial = marks.transform_filter("!datum.is_whole").mark_point(filled=False, **look)
    to_point_at = dots(marks).encode(color=alt.value("transparent"))
    return alt.layer(whole.encode(color=ink), partial.encode(color=ink), to_point_at)
