"""A result as a table of the rows and columns that fit."""

from collections.abc import Sequence

from evalsql._output.terminal.layout import (
    GAP,
    LAST_ROWS,
    MAX_ROWS,
    aligned,
    rule_for,
    shortened,
    showing,
    widest,
)
from evalsql._output.view import View, visible


def render(view: View, width: int, way_to_all: str, may_cut: bool) -> str:
    total = len(view.relation)
    # A gate that hid a failure would be no gate.
    is_cut = may_cut and total > MAX_ROWS and not view.is_gate
    rows = list(view.rows(MAX_ROWS - LAST_ROWS if is_cut else None))
    if is_cut:
        rows += view.rows(LAST_ROWS, total - LAST_ROWS)
    cells = {
        column: [visible(column), *(view.text(column, row[column]) for row in rows)]
        for column in view.columns
    }
    wanted = view.figures if chosen_metrics(view) else view.look.main.split()
    columns = fit(view, cells, width, wanted)
    lines = aligned([cells[name] for name in columns], [view.is_number(name) for name in columns])
    lines.insert(1, rule_for(lines))
    shown = []
    if is_cut:
        lines.insert(-LAST_ROWS, "…")
        shown.append(f"{len(rows)} of {total:,} rows")
    if len(columns) < len(cells):
        shown.append(f"{len(columns)} of {len(cells)} columns")
    return "\n".join(lines + showing(shown, way_to_all))


def fit(view: View, cells: dict[str, list[str]], width: int, wanted: Sequence[str]) -> list[str]:
    """The columns that fit. Long keys are shortened, unless two would then look alike."""

    def fits(columns: Sequence[str]) -> bool:
        return sum(widest(cells[name]) + len(GAP) for name in columns) - len(GAP) <= width

    names = list(cells)
    keys = [key for key in view.keys if key in cells]
    if fits(names):
        return names
    for key in keys:
        cells[key] = shortened(cells[key])
    main = [name for name in wanted if name in cells]
    kept = [*keys, *(name for name in main[:3] if name not in keys)]
    for name in dict.fromkeys([*main, *names]):
        if name not in kept:
            # Half an interval would mislead.
            ends = (
                interval_ends(name.removesuffix("_low"), view.figures)
                if name.endswith("_low")
                else []
            )
            added = [each for each in ends or [name] if each not in kept]
            if not fits([*kept, *added]):
                break
            kept += added
    return [name for name in names if name in kept]


def chosen_metrics(view: View) -> list[str]:
    """The columns that --metric named. A command's own set has `n_excluded` after `n`."""
    after_n = view.figures[view.figures.index("n") + 1 :] if "n" in view.figures else []
    return after_n if view.look.paragraphs and after_n[:1] != ["n_excluded"] else []


def interval_ends(name: str, columns: Sequence[str]) -> list[str]:
    """The columns of a figure's interval, if both are there."""
    stem = "diff" if name.endswith("_diff") else name
    ends = [f"{stem}_low", f"{stem}_high"]
    return ends if set(ends) <= set(columns) else []
