"""A result as a table of the rows and columns that fit."""

from collections.abc import Sequence

from evalsql._output import excerpts
from evalsql._output.terminal.layout import GAP, aligned, rule_for, shortened, showing, widest
from evalsql._output.view import Row, View, visible

_BASELINE = "baseline_"


def render(view: View, width: int, way_to_all: str, may_cut: bool) -> str:
    excerpt = excerpts.of(view, may_cut)
    cells = cells_of(view, excerpt.rows, [*view.shown_keys, *view.figures])
    is_stacked = width_of(cells, list(cells)) > width and "baseline_n" in view.figures
    if is_stacked:
        cells = {name: _stacked(view, name, column) for name, column in cells.items()}
    wanted = view.figures if view.chosen_metrics else view.look.main.split()
    columns = fit(view, cells, width, wanted)
    lines = aligned([cells[name] for name in columns], [view.is_number(name) for name in columns])
    lines.insert(1 + is_stacked, rule_for(lines))
    if excerpt.last:
        lines.insert(-excerpt.last, "…")
    if not excerpt.rows:
        lines.append("No rows, so the gate fails." if view.is_gate else "No rows.")
    lines += ending(view, excerpt, len(cells) - len(columns), way_to_all)
    return "\n".join(lines).lstrip("\n")


def cells_of(view: View, rows: Sequence[Row], columns: Sequence[str]) -> dict[str, list[str]]:
    return {name: [visible(name), *(view.cell(row, name) for row in rows)] for name in columns}


def _stacked(view: View, name: str, column: list[str]) -> list[str]:
    """With a header of two lines, since the baseline's names are far wider than their numbers."""
    above = _BASELINE if name.startswith(_BASELINE) and name not in view.keys else ""
    return [above, column[0].removeprefix(above), *column[1:]]


def ending(view: View, excerpt: excerpts.Excerpt, columns_left_out: int, way: str) -> list[str]:
    parts = [excerpt.part] if excerpt.part else []
    if columns_left_out:
        parts.append(f"{len(view.columns) - columns_left_out} of {len(view.columns)} columns")
    lines = showing(parts, way)
    return ["", excerpt.verdict, *lines[1:]] if excerpt.verdict else lines


def width_of(cells: dict[str, list[str]], columns: Sequence[str]) -> int:
    return sum(widest(cells[name]) + len(GAP) for name in columns) - len(GAP)


def fit(view: View, cells: dict[str, list[str]], width: int, wanted: Sequence[str]) -> list[str]:
    """The columns that fit. Long keys are shortened, unless two would then look alike."""
    names = list(cells)
    keys = [key for key in view.keys if key in cells]
    if width_of(cells, names) <= width:
        return names
    for key in keys:
        cells[key] = shortened(cells[key])
    main = [name for name in dict.fromkeys([*view.required, *wanted]) if name in cells]
    always = [*keys, "metric", "passed", *main[:3]]
    kept = [name for name in names if name in always]
    for name in dict.fromkeys([*main, *names]):
        # Half an interval would mislead.
        stem, _, end = name.rpartition("_")
        ends = interval_ends(stem, view.figures) if end in ("low", "high") else []
        added = [each for each in ends or [name] if each in cells and each not in kept]
        if width_of(cells, [*kept, *added]) <= width:
            kept += added
        elif name not in kept:
            break
    return [name for name in names if name in kept]


def interval_ends(name: str, columns: Sequence[str]) -> list[str]:
    """The columns of a figure's interval, if both are there."""
    stem = "diff" if name.endswith("_diff") else name
    ends = [f"{stem}_low", f"{stem}_high"]
    return ends if set(ends) <= set(columns) else []
