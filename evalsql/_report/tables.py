"""The page's tables, as cells of text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalsql._commands.options import Options
from evalsql._output.view import key_text, visible
from evalsql._report import baseline
from evalsql._report.figures import Change, Excerpt, Figures, Groups, Model, Row
from evalsql._report.groups import FEWEST
from evalsql._report.wording import NAMES, UNDEFINED, group_name, interval, percent, text

_TITLES = NAMES | {"fpr": "FPR"}


class Cell(NamedTuple):
    text: str
    value: Any = None
    """What a number is sorted by."""
    interval: str = ""
    bar: str = ""
    """The style that places its dot and line."""
    is_marked: bool = False


class Column(NamedTuple):
    title: str
    kind: str = "number"
    """Or `key`, or `bar`."""
    name: str = ""


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[Cell]]
    note: str = ""


def _keys(*titles: str) -> list[Column]:
    return [Column(visible(title), "key") for title in titles]


def _key(value: object) -> Cell:
    return Cell(key_text(value), value if type(value) in (int, float) else None)


def _figure(row: Row, column: str, stem: str = "") -> Cell:
    return Cell(text(row, column), row.get(column), interval(row, stem or column))


def _bar(row: Row, column: str, whole: Row) -> Cell:
    places = {"at": row[column], "all": whole.get(column)}
    places |= {end: row.get(f"{column}_{end}") for end in ("low", "high")}
    style = ";".join(f"--{name}:{at:.3g}" for name, at in places.items() if at is not None)
    return _figure(row, column)._replace(bar=style or ";")


def _table(
    keys: Sequence[str], rows: list[Row], names: list[str], bars: Sequence[str], whole: Row
) -> Table:
    """The bars have a tick at the `whole`'s value."""
    columns = [Column(_TITLES[name], "bar" if name in bars else "number", name) for name in names]
    cells = [
        [_key(row[key]) for key in keys]
        + [_bar(row, name, whole) if name in bars else _figure(row, name) for name in names]
        for row in rows
    ]
    return Table(_keys(*keys) + columns, cells)


def _cut(found: Excerpt, which: str, command: str) -> str:
    if len(found.rows) == found.total:
        return ""
    return (
        f" These are the {len(found.rows):,} {which} of {found.total:,} rows; "
        f"evalsql {command} gives all."
    )


def comparison(rows: list[Row]) -> Table:
    metric = "auc" if "auc_diff" in rows[0] else "accuracy"
    difference = Column(f"Difference in {'AUC' if metric == 'auc' else metric}")
    names = ["z", "p_value", "n"]
    cells = [
        [_key(f"{row['model_a']} minus {row['model_b']}"), _figure(row, f"{metric}_diff", "diff")]
        + [_figure(row, name) for name in names]
        for row in rows
    ]
    return Table([*_keys("Models"), difference, *(Column(_TITLES[name]) for name in names)], cells)


def groups(found: Groups, model: Model, options: Options) -> Table:
    if options.multiclass:
        bars, rest = ["accuracy"], ["balanced_accuracy", "macro_f1", "n"]
        note = "Ranked by the upper end of accuracy's interval."
    else:
        bars, rest = ["auc", "recall", "fpr"], ["precision", "n", "positives"]
        note = (
            f"Ranked by the upper end of the AUC's interval; groups with under {FEWEST} cases of a "
            "class come last. FPR is the false positive rate."
        )
    note += " A tick marks all rows together." + _cut(found.shown, "weakest", "summary --ci")
    table = _table(options.by, found.shown.rows, bars + rest, bars, model.summary)
    return table._replace(note=note)


def slices(rows: list[Row], level: float) -> Table:
    titles = ["Error rate", "Elsewhere", "Cases", "p-value"]
    cells = [
        [_key(group_name(row["parts"]))]
        + [_figure(row, name) for name in ("value", "rest_value", "n")]
        + [_figure(row, "p_value")._replace(is_marked=_is_sure(row, level))]
        for row in rows
    ]
    is_any = any(_is_sure(row, level) for row in rows)
    note = "Bold p-values are beyond chance." if is_any else "All of these could be chance."
    note += " The p-values allow for the number of slices tried."
    return Table([*_keys("Slice"), *map(Column, titles)], cells, note)


def _is_sure(row: Row, level: float) -> bool:
    return bool(row["p_value"] < 1 - level)


def periods(found: Excerpt, figures: Figures) -> Table:
    keys = ["period"] + ["model"] * (len(figures.models) > 1)
    names = [figures.main_metric, "n"] + ([] if figures.options.multiclass else ["positives"])
    table = _table(keys, found.rows, names, [], {})
    columns = _keys(*map(str.capitalize, keys)) + table.columns[len(keys) :]
    command = "summary --ci" if figures.options.multiclass else "auc --ci"
    return Table(columns, table.rows, _cut(found, "last", command))


def classes(found: Excerpt) -> Table:
    names = ["recall", "precision", "f1", *(["auc"] if "auc" in found.rows[0] else []), "support"]
    table = _table(["class"], found.rows, names, names[:2], {})
    note = "Each class against the rest, ranked by the upper end of recall's interval."
    note += _cut(found, "weakest", "metrics --ci")
    return Table(_keys("Class") + table.columns[1:], table.rows, note)


def confusions(rows: list[Row]) -> Table:
    cells = [
        [_key(row["actual"]), _key(row["predicted"]), _figure(row, "n")]
        + [Cell(percent(share), share) for share in [row["evalsql_share"]]]
        for row in rows
    ]
    return Table(
        [*_keys("Actual", "Predicted"), Column("Cases"), Column("Share")],
        cells,
        "The share is of the actual class.",
    )


def change(found: Change, options: Options) -> Table:
    metrics = baseline.metrics_for(options)
    drifts = ["psi", "ks"] if "psi" in found.overall else []
    named = [("All other rows", found.overall)]
    named += [(group_name({key: row[key] for key in options.by}), row) for row in found.groups.rows]
    named += [(f"{options.every} of {key_text(row['period'])}", row) for row in found.periods.rows]
    cells = [
        [_key(name), *(_gap(row["evalsql_gaps"][metric]) for metric in metrics)]
        + [_figure(row, column) for column in (*drifts, "n")]
        for name, row in named
    ]
    note = (
        "Each figure is the row's minus the baseline's, in bold where its interval leaves out 0. "
        "Among many rows, some will be bold by chance."
    )
    note += " PSI and KS say how far the scores have moved." * bool(drifts)
    note += _cut(found.groups, "largest", "gaps") + _cut(found.periods, "last", "gaps")
    columns = [Column(_TITLES[name]) for name in (*metrics, *drifts, "n")]
    return Table(_keys("Rows") + columns, cells, note)


def _gap(row: Row) -> Cell:
    if row["diff"] is None:
        return Cell(UNDEFINED)
    is_clear = row["diff_low"] is not None and not row["diff_low"] <= 0 <= row["diff_high"]
    cell = _figure(row, "diff")
    return cell._replace(text="+" * (row["diff"] > 0) + cell.text, is_marked=is_clear)
