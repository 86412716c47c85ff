"""Slices, each as the condition that picks its rows."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from evalsql._output import excerpts
from evalsql._output.terminal.fitting import fit, width_of
from evalsql._output.terminal.layout import (
    GAP,
    MAX_TEXT_WIDTH,
    Advice,
    aligned,
    rule_for,
    shortened,
)
from evalsql._output.terminal.tables import cells_of, ending
from evalsql._output.view import Row, View, key_text, visible

_JOIN = ", "
_INDENT = "  "
_MIN_ROOM = 20
_NEEDS_QUOTES = re.compile(r"""^$|^NULL$|^[\s'"]|\s$|[,=]""")


def render(view: View, width: int, advice: Advice, may_cut: bool) -> str:
    if not len(view.relation):
        verdict = "\nWith no rows, the gate fails." if view.is_gate else ""
        return "No slice stands out: none that is large enough to try does worse." + verdict
    excerpt = excerpts.of(view, may_cut, last=0)
    keys = [key for key in view.shown_keys if key not in view.across]
    figures = [name for name in view.figures if name != "sliced_by"]
    cells = cells_of(view, excerpt.rows, keys + figures)
    least = min(MAX_TEXT_WIDTH, max(_MIN_ROOM, width // 3))
    cells, hidden = fit(view, cells, width - least - len(GAP))
    room = max(least, width - width_of(cells) - len(GAP))
    conditions = [["slice"], *(_wrapped(_conditions(view, row), room) for row in excerpt.rows)]
    table = [
        [
            line
            for text, own in zip(cells[name], conditions, strict=True)
            for line in (text, *[""] * (len(own) - 1))
        ]
        for name in cells
    ]
    to_right = list(map(view.is_number, cells))
    table.insert(len(keys), [line for own in conditions for line in own])
    to_right.insert(len(keys), False)
    lines = aligned(table, to_right)
    lines.insert(1, rule_for(lines))
    return "\n".join(lines + ending(view, excerpt, hidden, advice, width))


def _conditions(view: View, row: Row) -> list[str]:
    if row["sliced_by"] is None:
        return ["none found"]
    valued = {name for name in view.across if row[name] is not None}
    names = next(each for each in _readings(row["sliced_by"], view.across) if valued <= set(each))
    return [
        _quoted(visible(name), '"')
        + (" is NULL" if row[name] is None else " = " + _quoted(key_text(row[name]), "'"))
        for name in names
    ]


def _readings(joined: str, names: Sequence[str]) -> Iterator[list[str]]:
    """Each list of names that joins to this text. A name may itself hold a comma."""
    for at, name in enumerate(names):
        if joined == name:
            yield [name]
        elif joined.startswith(name + _JOIN):
            for rest in _readings(joined.removeprefix(name + _JOIN), names[at + 1 :]):
                yield [name, *rest]


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark if _NEEDS_QUOTES.search(text) else text


def _wrapped(conditions: Sequence[str], room: int) -> list[str]:
    """A slice's conditions on one line if they fit, and otherwise on a line each."""
    if cell_len(whole := _JOIN.join(conditions)) <= room:
        return [whole]
    parts = shortened(conditions, room - len(_INDENT + ","))
    return (",\n" + _INDENT).join(parts).split("\n")
