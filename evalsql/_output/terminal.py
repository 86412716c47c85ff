"""Results for a person at a terminal. Text may be shortened to fit; a number never is."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from evalsql._commands.catalogue import METRICS
from evalsql._output.view import CELL_NAMES, View, visible

MAX_ROWS = 40
_LAST_ROWS = 5
_MAX_MATRICES = 6
_MAX_TEXT_WIDTH = 24
_GAP = "  "

_MEANINGS = {name: metric.meaning for name, metric in METRICS.items()} | {
    "partial_auc": "standardised, up to --max-fpr",
    "auc_diff": "a minus b",
    "accuracy_diff": "a minus b",
    "only_a": "cases that only a gets right",
    "only_b": "cases that only b gets right",
    "p_value": "DeLong's paired test, two-sided",
}
_OF_DECISIONS = {"p_value": "McNemar's test, two-sided"}
_OF_BINS = {"auc_error": "the exact AUC is within this"}


def render(view: View, width: int, way_to_all: str, max_rows: int | None = MAX_ROWS) -> str:
    total = len(view.relation)
    if view.look.form == "matrix":
        return _matrices(view, total // 4, way_to_all, max_rows is not None)
    if total == 1 and view.look.paragraphs:
        return _card(view, next(view.rows()), width)
    # A gate that hid a failure would be no gate.
    is_cut = max_rows is not None and total > max_rows and not view.is_gate
    rows = list(view.rows(MAX_ROWS - _LAST_ROWS if is_cut else None))
    if is_cut:
        rows += view.rows(_LAST_ROWS, total - _LAST_ROWS)
    cells = {
        column: [visible(column), *(view.text(column, row[column]) for row in rows)]
        for column in view.columns
    }
    columns = _fit(view, cells, width)
    lines = _aligned([cells[name] for name in columns], [view.is_number(name) for name in columns])
    lines.insert(1, "─" * max(map(cell_len, lines)))
    shown = []
    if is_cut:
        lines.insert(-_LAST_ROWS, "…")
        shown.append(f"{len(rows)} of {total:,} rows")
    if len(columns) < len(cells):
        shown.append(f"{len(columns)} of {len(cells)} columns")
    if shown:
        lines += ["", f"Showing {' and '.join(shown)}. For all, {way_to_all}."]
    return "\n".join(lines)


def _chosen(view: View) -> list[str]:
    """The columns that --metric named. A command's own set has `n_excluded` after `n`."""
    after_n = view.figures[view.figures.index("n") + 1 :] if "n" in view.figures else []
    return after_n if view.look.paragraphs and after_n[:1] != ["n_excluded"] else []


def _width(cells: Sequence[str]) -> int:
    return max(map(cell_len, cells))


def _fit(view: View, cells: dict[str, list[str]], width: int) -> list[str]:
    """The columns that fit. Long keys are shortened, unless two would then look alike."""

    def fits(columns: Sequence[str]) -> bool:
        return sum(_width(cells[name]) + len(_GAP) for name in columns) - len(_GAP) <= width

    if fits(view.columns):
        return view.columns
    for key in view.keys:
        short = [_shortened(text) for text in cells[key]]
        if len(set(short)) == len(set(cells[key])):
            cells[key] = short
    wanted = view.figures if _chosen(view) else view.look.main.split()
    main = [name for name in wanted if name in cells]
    kept = [*view.keys, *(name for name in main[:3] if name not in view.keys)]
    for name in dict.fromkeys([*main, *view.columns]):
        if name not in kept:
            # Half an interval would mislead.
            ends = _ends(name.removesuffix("_low"), view.figures) if name.endswith("_low") else []
            added = [each for each in ends or [name] if each not in kept]
            if not fits([*kept, *added]):
                break
            kept += added
    return [name for name in view.columns if name in kept]


def _shortened(text: str) -> str:
    if cell_len(text) <= _MAX_TEXT_WIDTH or not any(map(str.isalpha, text)):
        return text
    return set_cell_size(text, _MAX_TEXT_WIDTH - 1) + "…"


def _aligned(
    columns: Sequence[Sequence[str]], to_right: Sequence[bool], gap: str = _GAP
) -> list[str]:
    padded = []
    for cells, right in zip(columns, to_right, strict=True):
        width = _width(cells)
        spaces = [" " * (width - cell_len(cell)) for cell in cells]
        padded.append([s + c if right else c + s for s, c in zip(spaces, cells, strict=True)])
    return [gap.join(line).rstrip() for line in zip(*padded, strict=True)]


def _heading(view: View, row: Mapping[str, Any]) -> list[str]:
    keys = [f"{visible(key)}: {view.text(key, row[key])}" for key in view.keys]
    return [", ".join(keys), ""] if keys else []


def _card(view: View, row: Mapping[str, Any], width: int) -> str:
    chosen = _chosen(view)
    paragraphs = chosen[:1] or view.look.paragraphs.split()
    meanings = _MEANINGS | (_OF_DECISIONS if "only_a" in view.figures else {})
    meanings |= {} if chosen else _OF_BINS
    intervals = {name: _ends(name, view.figures) for name in view.figures}
    entries: list[tuple[str, str, str, str]] = []
    for name, ends in intervals.items():
        if name in paragraphs:
            entries.append(("", "", "", ""))
        if any(name in each for each in intervals.values()):
            continue
        interval = ", ".join(view.text(end, row[end]) for end in ends)
        entries.append(
            (name, view.text(name, row[name]), interval and f"[{interval}]", meanings.get(name, ""))
        )
    columns = [column for column in zip(*entries, strict=True) if any(column)]
    to_right = [position == 1 for position in range(len(columns))]
    lines = _aligned(columns, to_right)
    if any(meaning for *_, meaning in entries):
        bare = _aligned(columns[:-1], to_right[:-1])
        lines = [a if cell_len(a) <= width else b for a, b in zip(lines, bare, strict=True)]
    return "\n".join(_heading(view, row) + lines)


def _ends(name: str, columns: Sequence[str]) -> list[str]:
    """The columns of a figure's interval, if both are there."""
    stem = "diff" if name.endswith("_diff") else name
    ends = [f"{stem}_low", f"{stem}_high"]
    return ends if set(ends) <= set(columns) else []


def _matrices(view: View, groups: int, way_to_all: str, may_cut: bool) -> str:
    shown = min(groups, _MAX_MATRICES) if may_cut else groups
    rows = list(view.rows(4 * shown))
    blocks = [
        "\n".join(_heading(view, rows[start]) + _matrix(view, rows[start : start + 4]))
        for start in range(0, len(rows), 4)
    ]
    if shown < groups:
        blocks.append(f"Showing {shown} of {groups:,} matrices. For all, {way_to_all}.")
    return "\n\n".join(blocks)


def _matrix(view: View, cells: Sequence[Mapping[str, Any]]) -> list[str]:
    columns = {"": ["", "actual positive", "", "actual negative", ""]}
    for cell in cells:
        name, error = CELL_NAMES[cell["actual"], cell["predicted"]]
        column = columns.setdefault(cell["predicted"], [f"predicted {cell['predicted']}"])
        column += [f"{view.text('n', cell['n'])} {name}", error and f"({error})"]
    lines = _aligned(list(columns.values()), [False, True, True], " │ ")
    rule = "─┼─".join("─" * _width(column) for column in columns.values())
    return [lines[0], rule, *lines[1:3], rule, *lines[3:]]
