"""The page's tables, as cells of text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalsql._commands.options import Options
from evalsql._output.view import key_text, visible
from evalsql._report.figures import Change, Excerpt, Figures, Gaps, Groups, Model, Pair, Row
from evalsql._report.groups import FEWEST
from evalsql._report.shown_metrics import shown_for
from evalsql._report.wording import (
    NAMES,
    UNDEFINED,
    group_name,
    in_a_sentence,
    interval,
    p_text,
    percent,
    period_text,
    signed,
    text,
)

_TITLES = NAMES | {
    "fpr": "FPR",
    "threshold": "Threshold",
    "excluded_rate": "Left out",
    "fn": "Missed",
    "fp": "Given wrongly",
}
_LONGEST_SHOWN = 200


class Cell(NamedTuple):
    text: str
    value: Any = None
    """The value that a number's column is sorted by."""
    interval: str = ""
    bar: str = ""
    """The CSS variables that place a bar's dot and line."""
    is_marked: bool = False
    remark: str = ""


class Column(NamedTuple):
    title: str
    kind: str = "number"
    """`number`, `key` or `bar`."""
    name: str = ""


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[Cell]]
    note: str = ""
    pinned: Sequence[int] = ()
    """The rows that stay in view when the table is folded."""

    @property
    def is_wide(self) -> bool:
        """Whether the table is too wide for a phone, on which its rows then become cards."""
        has_intervals = any(cell.interval for row in self.rows for cell in row)
        return len(self.columns) > (3 if has_intervals else 4)


def _keys(*titles: str) -> list[Column]:
    return [Column(visible(title), "key") for title in titles]


def _key(value: object) -> Cell:
    return Cell(key_text(value), value if type(value) in (int, float) else None)


def _figure(row: Row, column: str) -> Cell:
    return Cell(text(row, column), row.get(column), interval(row, column))


def _bar(row: Row, column: str, whole: Row) -> Cell:
    places = {"at": row[column], "all": whole.get(column)}
    places |= {end: row.get(f"{column}_{end}") for end in ("low", "high")}
    style = ";".join(f"--{name}:{at:.3g}" for name, at in places.items() if at is not None)
    return _figure(row, column)._replace(bar=style or ";")


def _table(
    keys: Sequence[str], rows: list[Row], names: list[str], bars: Sequence[str], whole: Row
) -> Table:
    """A table of the keys and the figures `names`. Each bar has a tick at its value in `whole`."""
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


def comparison(figures: Figures) -> Table:
    tested = {metric for pair in figures.pairs for metric in pair.tests}
    metrics = [name for name in shown_for(figures.options).headline if name in tested]

    def cell(pair: Pair, judged: Pair, metric: str) -> Cell:
        row = pair.tests.get(metric)
        if row is None or row["p_value"] is None:
            return Cell(UNDEFINED)
        is_clear = row["evalsql_is_clear"] and judged.tests[metric]["evalsql_is_clear"]
        return _gap(row, is_clear)._replace(remark=p_text(row))

    cells = [
        [
            _key(f"{pair.a} minus {pair.b}"),
            *(cell(pair, judged, metric) for metric in metrics),
            _figure(pair.tests[pair.main_metric], "n"),
        ]
        for pair, judged in zip(figures.pairs, figures.judged.pairs, strict=True)
    ]
    note = "Each pair is tested on the cases that both models have"
    note += ", at each one's threshold" * bool(figures.options.scores) + f". {_bold(figures)}"
    if "recall" not in metrics and not figures.options.multiclass:
        note += " With this many rows, the other tests are slow: evalsql compare --metric has them."
    columns = [Column(_TITLES[name]) for name in (*metrics, "n")]
    return Table(_keys("Models") + columns, cells, note)


def _bold(figures: Figures) -> str:
    also = ", also without the periods that lack labels" * bool(figures.late)
    return f"Bold is beyond chance for this number of tests{also}."


def groups(found: Groups, model: Model, options: Options) -> Table:
    if options.multiclass:
        first, *others = shown_for(options).headline[:3]
        bars, rest = [first], [*others, "n"]
        note = f"Ranked by the upper end of {in_a_sentence(first)}'s interval."
    else:
        bars, rest = ["auc", "recall", "fpr"], ["precision", "n", "positives"]
        rest += ["threshold"] if model.has_scores and not model.cut else []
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


def _newest_first(rows: list[Row]) -> list[Row]:
    dated = sorted((row for row in rows if row["period"]), key=lambda row: row["period"])
    return dated[::-1] + [row for row in rows if not row["period"]]


def _period(row: Row, figures: Figures) -> Cell:
    return Cell(period_text(row["period"]), remark="lacks labels" * (row["period"] in figures.late))


def _pinned(rows: list[Row]) -> list[int]:
    return [at for at, row in enumerate(rows) if row["evalsql_is_pinned"]]


def periods(found: Excerpt, figures: Figures) -> Table:
    options, rows = figures.options, _newest_first(found.rows)
    names = [*shown_for(options).watched, "n", *([] if options.multiclass else ["positives"])]
    names += ["excluded_rate"] if any(row["n_excluded"] for row in rows) else []
    table = _table([], rows, names, [], {})
    cells = [[_period(row, figures), *each] for row, each in zip(rows, table.rows, strict=True)]
    note = "The newest come first, and the worst are never folded away."
    note += _cut(found, "worst and newest", "summary --ci")
    return Table(_keys("Period") + table.columns, cells, note, _pinned(rows))


def mistakes(rows: list[Row], options: Options) -> Table:
    def brief(value: object) -> Cell:
        cell = _key(value)
        more = "\N{HORIZONTAL ELLIPSIS}" * (len(cell.text) > _LONGEST_SHOWN)
        return cell._replace(text=cell.text[:_LONGEST_SHOWN] + more)

    scores = ["score"] if any(row["score"] is not None for row in rows) else []
    cells = [
        [brief(row[name]) for name in (*options.shown_columns, "actual", "predicted")]
        + [_figure({"value": row[name]}, "value") for name in scores]
        for row in rows
    ]
    note = "The false positives that it was surest of, then the false negatives."
    if options.multiclass:
        note = "The wrong cases whose true class has the lowest score."
    note = note if scores else "With no score to rank them by, these are the first in order."
    columns = _keys(*options.shown_columns, "Actual", "Predicted") + [Column("Score")] * len(scores)
    return Table(columns, cells, note + " evalsql mistakes gives more.", range(len(rows)))


def expectations(rows: list[Row], options: Options) -> Table:
    by_period: dict[object, list[Row]] = {}
    for row in rows:
        by_period.setdefault(row.get("period"), []).append(row)
    cells = [
        [
            Cell(period_text(own[0]["period"]) if "period" in own[0] else "Outside the baseline"),
            *(
                _figure(row, "expected")._replace(remark=f"observed {text(row, 'observed')}")
                for row in own
            ),
            _figure(own[0], "n"),
            _figure(own[0], "n_labelled"),
        ]
        for own in reversed(by_period.values())
    ]
    titles = [*dict.fromkeys(f"Expected {in_a_sentence(row['metric'])}" for row in rows)]
    source = "the complete periods" if options.baseline is None else "the baseline"
    note = (
        f"Expected is what all labels will give if each score still means what it did in {source}. "
        "It cannot show a change in that meaning. Observed is from the labels so far, and is "
        "biased if one class is labelled first."
    )
    return Table(_keys("Rows") + list(map(Column, [*titles, "Cases", "Labelled"])), cells, note)


def tags(found: Excerpt) -> Table:
    bars = ["f1", "recall", "precision"]
    names = [*bars, *(["auc"] if "auc" in found.rows[0] else []), "fn", "fp", "support"]
    table = _table(["class"], found.rows, names, bars, {})
    note = "Ranked by the upper end of F1's interval." + _cut(found, "weakest", "metrics --ci")
    return Table(_keys("Tag") + table.columns[1:], table.rows, note)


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


def change(found: Change, judged: Change, figures: Figures) -> Table:
    """The table of gaps from the baseline, for all other rows together and for each group."""
    (overall,), options = found.overall.shown.rows, figures.options
    cells = [[Cell("All other rows"), *_gaps(overall, judged.overall, options)]]
    note = "Each figure is the row's minus the baseline's. "
    if found.groups and judged.groups:
        cells += [
            [_group(row), *_gaps(row, judged.groups, options)] for row in found.groups.shown.rows
        ]
        note += "A group is set against its own baseline rows, if it has any. "
    note += _bold(figures)
    if "evalsql_psi" in overall:
        note += " PSI and KS say how far the scores have moved. A PSI within chance is sorted last."
    note += _cut(found.groups.shown, "worst and largest", "gaps") if found.groups else ""
    return Table(_keys("Rows") + _gap_columns(overall, options), cells, note)


def _group(row: Row) -> Cell:
    remark = "against its own baseline rows" if row["n"] else "only in the baseline"
    remark = remark if row["evalsql_is_own"] else "against all baseline rows"
    return Cell(group_name(row["evalsql_group"]), remark=remark)


def change_by_period(found: Gaps, judged: Gaps, figures: Figures) -> Table:
    rows, options = _newest_first(found.shown.rows), figures.options
    cells = [[_period(row, figures), *_gaps(row, judged, options)] for row in rows]
    note = "Each period against all baseline rows. The worst are never folded away."
    note += _cut(found.shown, "worst and newest", "gaps")
    return Table(_keys("Period") + _gap_columns(rows[0], options), cells, note, _pinned(rows))


def _gap_columns(row: Row, options: Options) -> list[Column]:
    drifts = ["psi", "ks"] if "evalsql_psi" in row else []
    return [Column(_TITLES[name]) for name in (*shown_for(options).watched, *drifts, "n")]


def _gaps(row: Row, judged: Gaps, options: Options) -> list[Cell]:
    clear = {gap["metric"] for gap in judged.clear if gap["evalsql_key"] == row["evalsql_key"]}
    cells = [
        _gap(gap, gap["evalsql_is_clear"] and gap["metric"] in clear)
        for gap in map(row["evalsql_gaps"].get, shown_for(options).watched)
    ]
    if "evalsql_psi" in row:
        psi = _figure(row, "evalsql_psi")
        psi = psi._replace(value=None, remark="within chance") if row["evalsql_is_noise"] else psi
        cells += [psi, _figure(row, "evalsql_ks")]
    return [*cells, _figure(row, "n")]


def _gap(row: Row, is_clear: bool) -> Cell:
    return _figure(row, "diff")._replace(text=signed(row, "diff"), is_marked=is_clear)
