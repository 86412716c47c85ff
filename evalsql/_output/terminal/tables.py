"""A result as a table of the rows and columns that fit."""

import re
from collections.abc import Sequence

from evalsql._output import excerpts
from evalsql._output.terminal.fitting import Cells, fit, width_of
from evalsql._output.terminal.layout import Advice, aligned, rule_for, showing
from evalsql._output.view import EXACT, Row, View, visible

_BASELINE = "baseline_"
_SHORT_DECIMAL = re.compile(r"-?\d+\.?(\d{0,6})")


def render(view: View, width: int, advice: Advice, may_cut: bool) -> str:
    excerpt = excerpts.of(view, may_cut)
    only = view.display.only.split()
    figures = [name for name in view.figures if not only or name in (*only, "passed")]
    cells, hidden = cells_of(view, excerpt.rows, [*view.shown_keys, *figures]), 0
    head = 1
    if width_of(cells) > width:
        if "baseline_n" in view.figures:
            cells, head = {name: _stacked(view, name, each) for name, each in cells.items()}, 2
        cells, hidden = fit(view, cells, width, head)
    lines = aligned(list(cells.values()), list(map(view.is_number, cells)))
    lines.insert(head, rule_for(lines))
    if excerpt.last:
        lines.insert(-excerpt.last, "…")
    if not excerpt.rows:
        lines.append("No rows, so the gate fails." if view.is_gate else "No rows.")
    lines += ending(view, excerpt, hidden, advice, width)
    return "\n".join(lines).lstrip("\n")


def cells_of(view: View, rows: Sequence[Row], columns: Sequence[str]) -> Cells:
    cells = {name: [view.cell(row, name) for row in rows] for name in columns}
    cells |= {name: _padded(cells[name]) for name in EXACT if name in view.figures}
    return {name: [visible(name), *texts] for name, texts in cells.items()}


def _padded(numbers: list[str]) -> list[str]:
    """The numbers with trailing zeros added, so that their decimal points line up."""
    found = [_SHORT_DECIMAL.fullmatch(text) for text in numbers]
    digits = max((len(each[1]) for each in found if each), default=0)
    return [
        text + "." * ("." not in text) + "0" * (digits - len(each[1])) if each and digits else text
        for text, each in zip(numbers, found, strict=True)
    ]


def _stacked(view: View, name: str, column: list[str]) -> list[str]:
    """The column with a two-line header, so that `baseline_` does not widen it."""
    above = _BASELINE if name.startswith(_BASELINE) and name not in view.keys else ""
    return [above, column[0].removeprefix(above), *column[1:]]


def ending(
    view: View, excerpt: excerpts.Excerpt, hidden: int, advice: Advice, width: int
) -> list[str]:
    parts = [excerpt.part] if excerpt.part else []
    if hidden:
        parts.append(f"{len(view.columns) - hidden} of {len(view.columns)} columns")
    lines = showing(parts, advice, width, hidden > 0)
    return ["", excerpt.verdict, *lines[1:]] if excerpt.verdict else lines
