"""The metrics of each class, with the averages and the accuracy under each group."""

from itertools import groupby, islice
from operator import itemgetter

from evalsql._output import groups
from evalsql._output.excerpts import LAST_ROWS, MAX_ROWS
from evalsql._output.terminal.fitting import fit
from evalsql._output.terminal.layout import (
    MAX_BLOCKS,
    Advice,
    aligned,
    heading,
    rule_for,
    showing,
)
from evalsql._output.view import Row, View, figure_text


def is_short(view: View) -> bool:
    """Whether every row is sure to be shown."""
    return len(view.relation) <= MAX_ROWS and groups.count(view, view.keys[:-1]) <= MAX_BLOCKS


def render(view: View, width: int, advice: Advice, may_cut: bool) -> str:
    *keys, class_key = view.keys
    numbered = groups.numbered(view, keys)
    if may_cut:
        numbered = numbered.filter(
            f"evalsql_group <= {MAX_BLOCKS} AND (evalsql_place <= {MAX_ROWS - LAST_ROWS} "
            f"OR evalsql_place > evalsql_size - {LAST_ROWS})"
        )
    blocks = [list(rows) for _, rows in groupby(groups.rows(numbered), itemgetter("evalsql_group"))]
    of_tags = "micro_f1" in blocks[0][0]
    kinds = ["micro"] * of_tags + ["macro", "weighted"]
    # The groups are laid out together, so that they have the same columns.
    cells = {name: [name] for name in (class_key, *view.figures)}
    for rows in blocks:
        for name, column in cells.items():
            column += [view.text(name, row[name]) for row in rows]
            column += [_average(kind, name, rows[0]) for kind in kinds]
    columns, hidden = fit(view, cells, width)
    header, *body = aligned(list(columns.values()), list(map(view.is_number, columns)))
    rule, unread = rule_for([header, *body]), iter(body)
    lines = []
    for rows in blocks:
        first, classes = rows[0], list(islice(unread, len(rows)))
        averages = list(islice(unread, len(kinds)))
        if not any(f"macro_{name}" in first for name in columns):
            averages = []
        if left_out := first["evalsql_size"] - len(rows):
            classes.insert(-LAST_ROWS, f"… {left_out:,} more")
        lines += ["", *heading(view, {key: first[key] for key in keys})]
        lines += [header, rule, *classes, rule, *averages]
        if not of_tags:
            lines.append(f"accuracy {figure_text('accuracy', first['overall_accuracy'])}")
    shown = []
    if len(blocks) < (total := groups.count(view, keys)):
        shown.append(f"{len(blocks)} of {total:,} groups")
    if (count := sum(map(len, blocks))) < sum(rows[0]["evalsql_size"] for rows in blocks):
        shown.append(f"{count} of {len(view.relation):,} rows")
    if hidden:
        shown.append(f"{len(view.columns) - hidden} of {len(view.columns)} columns")
    return "\n".join(lines[1:] + showing(shown, advice, width, hidden > 0))


def _average(kind: str, column: str, row: Row) -> str:
    if column == "class":
        return f"{kind} avg"
    if column == "support" and row[column] is not None:
        return figure_text(column, type(row[column])(row["all_support"]))
    hidden = f"{kind}_{column}"
    return figure_text(column, row[hidden]) if hidden in row else ""
