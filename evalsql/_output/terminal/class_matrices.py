"""The confusion matrix of any number of classes or, where it does not fit, its largest errors."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from evalsql._output import class_cells, groups
from evalsql._output.terminal.layout import (
    MAX_BLOCKS,
    MAX_TEXT_WIDTH,
    Advice,
    aligned,
    heading,
    rule_for,
    shortened,
    showing,
    widest,
)
from evalsql._output.view import Row, View, figure_text, key_text

_MAX_SIDE = 100
"""The most classes to draw as a matrix, even in a file, since its size grows as their square."""
_MAX_CONFUSIONS = 20
_MIN_NAME_WIDTH = 4


def render(view: View, width: int, advice: Advice, may_cut: bool) -> str:
    cells = class_cells.with_totals(view, MAX_BLOCKS if may_cut else None)
    if may_cut:
        cells = cells.filter(f"evalsql_side <= {_MAX_SIDE} OR evalsql_rank <= {_MAX_CONFUSIONS}")
    blocks, are_listed = [], False
    for _, each in groupby(groups.rows(cells), itemgetter("evalsql_group")):
        rows = list(each)
        lines = _matrix(view, rows, width) if rows[0]["evalsql_side"] <= _MAX_SIDE else []
        are_listed |= not lines
        lines = lines or _confusions(rows, width, _MAX_CONFUSIONS if may_cut else None)
        blocks.append("\n".join(heading(view, rows[0]) + lines))
    ending = ["", f"For every cell, {advice.way_to_all}."] if are_listed else []
    if len(blocks) < (total := groups.count(view, view.keys)):
        ending = showing([f"{len(blocks)} of {total:,} groups"], advice, width)
    return "\n".join(["\n\n".join(blocks), *ending])


def _matrix(view: View, cells: Sequence[Row], width: int) -> list[str]:
    """The lines of the matrix, or none if it does not fit the width."""
    actual, predicted = class_cells.sides(view, cells)
    counts = {(cell["actual"], cell["predicted"]): _count(cell["n"]) for cell in cells}
    across = {cell["actual"]: _count(cell["evalsql_of_actual"]) for cell in cells}
    down = {cell["predicted"]: _count(cell["evalsql_of_predicted"]) for cell in cells}
    numbers = [
        [*(counts.get((row, name), "0") for row in actual), down.get(name, "0")]
        for name in predicted
    ]
    totals = [
        "total",
        *(across.get(row, "0") for row in actual),
        _count(cells[0]["evalsql_of_all"]),
    ]
    names = list(map(key_text, predicted))
    for heads, sides in _namings(names):
        columns = [[head, *column] for head, column in zip(heads, numbers, strict=True)]
        parts = [
            ["actual", *sides[: len(actual)], "total"],
            aligned(columns, [True] * len(columns)),
            totals,
        ]
        lines = aligned(parts, [False, True, True], " │ ")
        if widest(lines) <= width:
            rule = "─┼─".join("─" * widest(part) for part in parts)
            above = " " * widest(parts[0]) + " │ predicted"
            # A predicted class with no row needs a legend if its header is shortened.
            rowless = list(zip(heads, names, strict=True))[len(actual) :]
            legend = [
                f"{head} is {shortened([name], width - len(head) - 4)[0]}"
                for head, name in rowless
                if head != name
            ]
            return [above, lines[0], rule, *lines[1:-1], rule, lines[-1], *legend]
    return []


def _namings(names: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Names for the columns and the rows, from the most readable to the narrowest."""
    yield names, names
    sides = shortened(names)
    for width in (MAX_TEXT_WIDTH, *range(12, _MIN_NAME_WIDTH - 1, -1)):
        yield shortened(names, width), sides
    marks = [f"#{place}" for place in range(1, len(names) + 1)]
    yield marks, aligned([marks, sides], [True, False], " ")


def _confusions(cells: Sequence[Row], width: int, most: int | None) -> list[str]:
    errors = [cell for cell in cells if cell["actual"] != cell["predicted"]]
    errors = sorted(errors, key=itemgetter("evalsql_rank"))[:most]
    classes, total = cells[0]["evalsql_labels"], cells[0]["evalsql_confusions"]
    reason = (
        f"The matrix is too large to draw, with {classes:,} actual class{'es' * (classes != 1)}."
    )
    if not errors:
        return [reason, "No class is taken for another."]
    names = [[side, *(key_text(cell[side]) for cell in errors)] for side in ("actual", "predicted")]
    numbers = [
        ["n", *(_count(cell["n"]) for cell in errors)],
        ["share of actual", *(figure_text("share", cell["evalsql_share"]) for cell in errors)],
    ]
    to_right = [False, False, True, True]
    lines = aligned([*names, *numbers], to_right)
    if widest(lines) > width:
        lines = aligned([*map(shortened, names), *numbers], to_right)
    which = f"The {len(errors)} largest of {total:,}" if len(errors) < total else "All its"
    return [reason, f"{which} confusions:", "", lines[0], rule_for(lines), *lines[1:]]


def _count(value: object) -> str:
    return figure_text("n", value)
