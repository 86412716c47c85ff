"""Rows of the source, as a table whose longest texts share the width that is left."""

import re

from rich.cells import cell_len, set_cell_size

from evalsql._output import excerpts
from evalsql._output.terminal.fitting import width_of
from evalsql._output.terminal.layout import Advice, aligned, rule_for, showing, widest
from evalsql._output.view import Row, View, figure_text, visible

_NARROWEST = 8


def render(view: View, width: int, advice: Advice, may_cut: bool) -> str:
    excerpt = excerpts.of(view, may_cut, last=0)
    if not excerpt.rows:
        return "No mistakes."
    has_scores = any(row["score"] is not None for row in excerpt.rows)
    names = [*view.shown_keys, *(name for name in view.figures if name != "score" or has_scores)]
    whole = {
        name: [visible(name), *(_cell(view, row, name) for row in excerpt.rows)] for name in names
    }
    cells = whole
    for most in range(min(width, max(map(widest, whole.values()))), _NARROWEST - 1, -1):
        cells = {name: [_cut(text, most) for text in texts] for name, texts in whole.items()}
        if width_of(cells) <= width:
            break
    lines = aligned(list(cells.values()), list(map(view.is_number, cells)))
    lines.insert(1, rule_for(lines))
    parts = [excerpt.part] * bool(excerpt.part) + ["shortened text"] * (cells != whole)
    return "\n".join(lines + showing(parts, advice, width))


def _cell(view: View, row: Row, name: str) -> str:
    """A cell's text. Unlike elsewhere the score is rounded, since it is not a threshold."""
    return figure_text("", row[name]) if name == "score" else view.cell(row, name)


def _cut(text: str, most: int) -> str:
    is_number = re.fullmatch(r"[-+\d.e]+", text)
    return text if is_number or cell_len(text) <= most else set_cell_size(text, most - 1) + "…"
