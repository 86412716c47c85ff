"""What all charts share: size, colours, and how they become files."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import altair as alt
import vl_convert

from evalsql._errors import OptionError
from evalsql._output import destination
from evalsql._output.view import Row

Names = Sequence[str | None]
"""The series of a chart. None stands for an absent one, so that the others keep their colours."""
Chart: TypeAlias = Any
"""Any of Altair's chart classes."""

SIZE = 280
# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_DASHES = ([1, 0], [6, 2], [2, 2], [8, 2, 2, 2]) * 2
GUIDE = "#767676"
_LINE = 42
"""About how many letters fit on a line of the legend."""
_FORMATS = (".png", ".svg", ".html")
_HOVERED = "data point"
_HOVERED_MARK = re.compile(rf'<path aria-label="([^"]*)"[^>]*description="{_HOVERED}"([^>]*)/>')


def chart_of(rows: Iterable[Row], *fields: str) -> alt.Chart:
    """A chart of the rows in which none of `fields` is NULL or infinite."""
    values = [
        {field: row[field] for field in fields}
        for row in rows
        if all(is_drawable(row[field]) for field in fields)
    ]
    return alt.Chart(alt.InlineData(values=values))


def is_drawable(value: object) -> bool:
    return value is not None and (not isinstance(value, float) or math.isfinite(value))


def unit(channel: Any, field: str, title: str) -> Any:
    """An axis from 0 to 1."""
    return channel(
        f"{field}:Q", title=title, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(tickCount=5)
    )


def colour(series: Names) -> alt.Color:
    longest = max(len(name or "") for name in [*series, ""])
    # Names may differ only at their ends, so a long one is wrapped and never cut.
    lines = [f"slice(datum.label, {at}, {at + _LINE})" for at in range(0, longest, _LINE)]
    legend = alt.Legend(
        title=None,
        columns=min(3, max(1, _LINE // (longest + 3))),
        labelLimit=0,
        labelExpr=f"[{', '.join(lines)}]" if longest > _LINE else alt.Undefined,
        symbolType="circle",
        symbolOpacity=1,
        symbolStrokeWidth=0,
    )
    scale = _scale(series, COLOURS)
    return alt.Color("series:N", scale=scale, legend=legend if len(series) > 1 else None)


def dash(series: Names) -> alt.StrokeDash:
    return alt.StrokeDash("series:N", scale=_scale(series, _DASHES), legend=None)


def _scale(series: Names, looks: Sequence[Any]) -> alt.Scale:
    chosen = {name: look for name, look in zip(series, looks, strict=False) if name is not None}
    return alt.Scale(domain=list(chosen), range=list(chosen.values()))


def guide(start: tuple[float, float], end: tuple[float, float]) -> Chart:
    ends = [{"x": x, "y": y} for x, y in (start, end)]
    line = chart_of(ends, "x", "y").mark_line(color=GUIDE, strokeDash=[4, 4], strokeWidth=1)
    return line.encode(x="x:Q", y="y:Q")


def dots(points: alt.Chart) -> Chart:
    """Dots that show their `hover` text. A clear stroke makes a small one easy to point at."""
    marks = points.mark_circle(
        opacity=1, stroke="transparent", strokeWidth=8, ariaRoleDescription=_HOVERED
    )
    return marks.encode(tooltip="hover:N", description="hover:N")


def square(*layers: Chart) -> Chart:
    return alt.layer(*layers).properties(width=SIZE, height=SIZE)


def themed(chart: Chart) -> Chart:
    # In one call, since each would copy the chart with its data.
    return chart.configure(
        font="Arial, Helvetica, sans-serif",
        background="white",
        axis={
            "gridColor": "#ececec",
            "labelFontSize": 11,
            "titleFontSize": 12,
            "titleFontWeight": "normal",
        },
        legend={"orient": "bottom", "labelFontSize": 12, "titleFontSize": 12},
        title={"anchor": "start", "fontSize": 14, "subtitleColor": GUIDE, "offset": 10},
        view={"stroke": "#d0d0d0"},
    )


def svg(chart: Chart) -> str:
    picture = vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
    # A browser shows a title on hover, with no script. Vega has escaped the label's text.
    return _HOVERED_MARK.sub(r"<path\2><title>\1</title></path>", picture)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise OptionError(f"--plot takes a file that ends in {', '.join(_FORMATS)}.")


def save(chart: Chart, path: Path) -> None:
    picture = svg(chart)
    if path.suffix.lower() == ".png":
        with destination.whole(path) as draft:
            draft.write_bytes(vl_convert.svg_to_png(picture, scale=2))
    elif path.suffix.lower() == ".html":
        head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
        destination.write_text(path, f"{head}<title>evalsql</title>\n{picture}\n")
    else:
        destination.write_text(path, picture)
