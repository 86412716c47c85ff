"""The confusion matrix of any number of classes, as a heat map for each group."""

from collections.abc import Sequence

import altair as alt
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation

from evalsql._output import class_cells, groups
from evalsql._output.charts.style import COLOURS, SIZE, Chart, chart_of
from evalsql._output.view import Row, View, key_text

MAX_SIDE = 40
_MIN_CELL = 20
_FONT_SIZES = (8, 14)
_DIGIT_WIDTH = 0.62
"""A digit's width as a share of the font's size, with some room to spare."""


def chart(view: View, side: int = MAX_SIDE) -> tuple[Chart, int, list[str]]:
    """The drawing, the number of groups in it, and the lines to put under the title."""
    cells = class_cells.with_totals(view, len(COLOURS))
    panels, notes = [], []
    for group in range(1, min(groups.count(view, view.keys), len(COLOURS)) + 1):
        own = cells.filter(f"evalsql_group = {group}")
        first = next(groups.rows(own.filter("evalsql_place = 1")))
        if first["evalsql_side"] > side:
            own = _most_confused(own, side)
            notes = [f"Only the classes of the largest confusions are drawn, up to {side}."]
            notes += [] if view.keys else [f"There are {first['evalsql_labels']:,} actual classes."]
        panel = _heat_map(view, list(groups.rows(own)))
        name = view.name(first, view.keys)
        panels.append(
            panel.properties(title=alt.Title(name, fontSize=12, limit=SIZE)) if name else panel
        )
    return alt.concat(*panels, columns=2) if view.keys else panels[0], len(panels), notes


def _most_confused(cells: DuckDBPyRelation, side: int) -> DuckDBPyRelation:
    names: set[str] = set()
    for pair in cells.order("evalsql_rank").limit(side**2).select("actual, predicted").fetchall():
        if len(names.union(pair)) > side:
            break
        names.update(pair)
    kept, predicted = list(map(ConstantExpression, names)), ColumnExpression("predicted")
    return cells.filter(
        ColumnExpression("actual").isin(*kept) & (predicted.isin(*kept) | predicted.isnull())
    )


def _heat_map(view: View, rows: Sequence[Row]) -> Chart:
    actual, predicted = (list(map(key_text, side)) for side in class_cells.sides(view, rows))
    cells = [
        {side: key_text(row[side]) for side in ("actual", "predicted")}
        | {"count": _count(row["n"]), "share": row["evalsql_share"] or 0}
        for row in rows
    ]
    digits = _DIGIT_WIDTH * max(len(_count(row["n"])) for row in rows)
    step = max(SIZE / len(predicted), _MIN_CELL, digits * _FONT_SIZES[0] + 2)
    font_size = min(_FONT_SIZES[1], step / 2.2, (step - 2) / digits)
    lie_flat = max(map(len, predicted)) * 6 < step
    above = alt.Axis(orient="top", labelAngle=0 if lie_flat else -45, labelLimit=140)
    grid = chart_of(cells, "actual", "predicted", "count", "share").encode(
        alt.X("predicted:N", title="Predicted", scale=alt.Scale(domain=predicted), axis=above),
        alt.Y(
            "actual:N",
            title="Actual",
            scale=alt.Scale(domain=actual),
            axis=alt.Axis(labelLimit=140),
        ),
    )
    # Errors are small shares, which a linear scale would leave white.
    fill = alt.Fill(
        "share:Q",
        title="Share of the actual class",
        scale=alt.Scale(
            type="sqrt", domain=[0, 1], range=["#f7fbff", "#08519c"], interpolate="rgb"
        ),
        legend=alt.Legend(format="%", values=[0, 0.05, 0.25, 0.5, 1], titleFontWeight="normal"),
    )
    ink = alt.when(alt.datum.share > 0.4).then(alt.value("white")).otherwise(alt.value("black"))
    return alt.layer(
        grid.mark_rect(stroke="white", aria=False).encode(fill),
        grid.mark_text(fontSize=font_size, aria=False).encode(text="count:N", color=ink),
    ).properties(width=step * len(predicted), height=step * len(actual))


def _count(value: float) -> str:
    return f"{value:.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"
