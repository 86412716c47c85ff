"""The confusion matrix of two classes."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalsql._output.terminal.layout import MAX_BLOCKS, Advice, aligned, heading, widest
from evalsql._output.view import CELL_NAMES, View


def render(view: View, width: int, advice: Advice, may_cut: bool) -> str:
    groups = len(view.relation) // 4
    shown = min(groups, MAX_BLOCKS) if may_cut else groups
    rows = list(view.rows(4 * shown))
    blocks = [
        "\n".join(heading(view, rows[start]) + _matrix(view, rows[start : start + 4], width))
        for start in range(0, len(rows), 4)
    ]
    if shown < groups:
        blocks.append(f"Showing {shown} of {groups:,} matrices. For all, {advice.way_to_all}.")
    return "\n\n".join(blocks)


def _matrix(view: View, cells: Sequence[Mapping[str, Any]], width: int) -> list[str]:
    columns = {"": ["", "actual positive", "", "actual negative", ""]}
    for cell in cells:
        name, error = CELL_NAMES[cell["actual"], cell["predicted"]]
        column = columns.setdefault(cell["predicted"], [f"predicted {cell['predicted']}"])
        column += [f"{view.text('n', cell['n'])} {name}", error and f"({error})"]
    lines = aligned(list(columns.values()), [False, True, True], " │ ")
    if widest(lines) > width:
        columns[""] = ["", "actual", "positive", "actual", "negative"]
        lines = aligned(list(columns.values()), [False, True, True], " │ ")
    rule = "─┼─".join("─" * widest(column) for column in columns.values())
    return [lines[0], rule, *lines[1:3], rule, *lines[3:]]
