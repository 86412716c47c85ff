"""What the terminal's forms share: limits, alignment and headings."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from evalsql._output.view import View, visible

MAX_BLOCKS = 6
"""The most groups to show, where each has a matrix or a table of its own."""
MAX_TEXT_WIDTH = 24
GAP = "  "


class Advice(NamedTuple):
    """How to see what was left out, in the words of the command line or of Python."""

    way_to_all: str
    metric_option: str
    """The option that chooses columns. Empty if the command has none."""


def widest(cells: Sequence[str]) -> int:
    return max(map(cell_len, cells))


def shortened(texts: Sequence[str], width: int = MAX_TEXT_WIDTH) -> list[str]:
    """The texts cut to a width, unless two would then look alike."""
    short = [
        set_cell_size(text, width - 1) + "…"
        if cell_len(text) > width and any(map(str.isalpha, text))
        else text
        for text in texts
    ]
    return short if len(set(short)) == len(set(texts)) else list(texts)


def aligned(
    columns: Sequence[Sequence[str]], to_right: Sequence[bool], gap: str = GAP
) -> list[str]:
    padded = []
    for cells, right in zip(columns, to_right, strict=True):
        width = widest(cells)
        spaces = [" " * (width - cell_len(cell)) for cell in cells]
        padded.append([s + c if right else c + s for s, c in zip(spaces, cells, strict=True)])
    return [gap.join(line).rstrip() for line in zip(*padded, strict=True)]


def rule_for(lines: Sequence[str]) -> str:
    return "─" * widest(lines)


def heading(view: View, row: Mapping[str, Any]) -> list[str]:
    keys = [f"{visible(key)}: {view.cell(row, key)}" for key in view.shown_keys if key in row]
    return [", ".join(keys), ""] if keys else []


def showing(
    parts: Sequence[str], advice: Advice, width: int, hides_columns: bool = False
) -> list[str]:
    """The lines that say what was left out, if anything was."""
    if not parts:
        return []
    what, how = f"Showing {' and '.join(parts)}.", f"For all, {advice.way_to_all}."
    if hides_columns and advice.metric_option:
        how = f"Choose with {advice.metric_option}. {how}"
    return ["", f"{what} {how}"] if len(what + how) < width else ["", what, how]
