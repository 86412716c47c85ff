"""The columns that fit a width: first what the options asked for, then the command's main ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evalsql._output.terminal.layout import GAP, MAX_TEXT_WIDTH, aligned, shortened, widest
from evalsql._output.view import View

Cells = Mapping[str, list[str]]
"""For each column, its header and then its values."""

_KEY_WIDTHS = (MAX_TEXT_WIDTH, 16, 12)
_MATRIX = ("tp", "fp", "fn", "tn")


class Fitted(NamedTuple):
    cells: Cells
    hidden: int
    """How many of the result's columns are not to be seen."""


def width_of(cells: Cells) -> int:
    return sum(widest(column) + len(GAP) for column in cells.values()) - len(GAP)


def interval_ends(name: str, columns: Sequence[str]) -> list[str]:
    """The columns of a figure's interval, if both are there."""
    stem = "diff" if name.endswith("_diff") else name
    ends = [f"{stem}_low", f"{stem}_high"]
    return ends if set(ends) <= set(columns) else []


def fit(view: View, cells: Cells, width: int, head: int = 1) -> Fitted:
    """The columns that fit the width, each interval beside its value. `head` is header lines."""
    figures = [name for name in view.figures if name in cells]
    ends = {name: pair for name in figures if (pair := interval_ends(name, figures))}
    owners = {end: name for name, pair in ends.items() for end in pair}
    bare = {name: column for name, column in cells.items() if name not in owners}
    full = bare | {name: _with_interval(cells, name, ends[name], head) for name in ends}
    if width_of(full) <= width:
        return Fitted(full, 0)

    def among(names: Sequence[str]) -> list[str]:
        owned = (owners.get(name, name) for name in names)
        return [name for name in dict.fromkeys(owned) if name in bare]

    chosen = among(_chosen(view))
    usual = among([*view.display.main.split(), *figures])
    minor = among(view.display.minor_intervals.split())
    major = [name for name in usual if name in ends and name not in minor]
    wanted = among([*chosen, *major, *usual])
    always = among([*view.keys, "n", *view.display.kept.split(), "passed", *view.required])
    # A table with no figure would say nothing, so the first is shown even if it does not fit.
    always += [] if view.required or set(wanted) <= set(always) else wanted[:1]
    for key_width in _KEY_WIDTHS:
        shown = {
            name: shortened(full[name], key_width) if name in view.keys else full[name]
            for name in always
        }
        if width_of(shown) <= width:
            break
    else:
        shown |= {name: bare[name] for name in wanted[:1] if name in shown and not view.required}

    def add(name: str, forms: Cells) -> None:
        together = [name] if name in chosen else _companions(name, figures)
        added = {each: forms[each] for each in together}
        if name not in shown and width_of(shown | added) <= width:
            shown.update(added)

    for name in wanted:
        if name in chosen or name in major:
            add(name, full)
        if name in chosen:
            add(name, bare)
    for name in usual:
        add(name, bare)
    for name in minor:
        if name in shown and width_of(shown | {name: full[name]}) <= width:
            shown[name] = full[name]
    seen = len(shown) + sum(2 for name in ends if shown.get(name) is full[name])
    return Fitted({name: shown[name] for name in cells if name in shown}, len(cells) - seen)


def _companions(name: str, figures: Sequence[str]) -> list[str]:
    """The columns shown with this one or not at all: both ends of a range, or all four counts."""
    if name in _MATRIX:
        return [each for each in _MATRIX if each in figures]
    stem, _, end = name.rpartition("_")
    return (interval_ends(stem, figures) if end in ("low", "high") else []) or [name]


def _chosen(view: View) -> list[str]:
    """The columns that --metric named, in its order."""
    if view.display.form == "class_table":
        usual = ["support", *_MATRIX, "precision", "recall", "f1"]
        return [] if view.figures[: len(usual)] == usual else view.figures
    return view.chosen_metrics


def _with_interval(cells: Cells, name: str, ends: Sequence[str], head: int) -> list[str]:
    header, values = cells[name][:head], cells[name][head:]
    pairs = zip(*(cells[end][head:] for end in ends), strict=True)
    intervals = [
        "" if low in ("", "NULL") and low == high else f"[{low}, {high}]" for low, high in pairs
    ]
    lines = header + (aligned([values, intervals], [True, False], " ") if values else [])
    width = widest(lines)
    return [line.ljust(width) for line in lines]
