"""Gathers the columns of sql/metrics and sql/intervals into the steps that compute them.

All aggregates go into one GROUP BY. Any other column goes after the columns that it names.
"""

from collections.abc import Iterable
from functools import cache

import sqlglot
from sqlglot import exp

from evalsql._sql import files, intervals
from evalsql._sql.derivatives import written_out

GATHERED = {
    "sums": "The sums over each group that its metrics are made of.",
    "sums_by_cluster": "The sums over each cluster, and then over each group's clusters.",
    "guarded_sums": "No case counts in a group that has a fault: n is 0, and each metric NULL.",
    "defaulted_sums": "A model with scores outside [0, 1] has no default threshold to count at.",
    "measures": "The metrics, each from the columns before it.",
    "intervals": "The metrics and their intervals, each from the columns before it.",
}
"""The steps that have no file of their own."""


def parts(step: str) -> dict[str, exp.Query]:
    if step == "sums":
        return {step: _grouped(_aggregates(_of_metrics(), "decisions"), "decisions")}
    if step == "measures":
        return _layers(step, _of_metrics())
    selects = _of_metrics() + _of_intervals()
    of_cases = _aggregates(selects, "decisions") + _aggregates(selects, "clustered")
    if step == "sums_by_cluster":
        return _by_cluster(of_cases, _aggregates(selects, "cluster_sums"))
    if step == "guarded_sums":
        return _guarded(of_cases + _aggregates(selects, "cluster_sums"))
    if step == "defaulted_sums":
        return _defaulted(of_cases + _aggregates(selects, "cluster_sums"))
    return _layers(step, selects)


@cache
def _of_metrics() -> list[exp.Query]:
    return [files.parsed(path) for path in files.queries_in("metrics")]


@cache
def _of_intervals() -> list[exp.Query]:
    columns = _columns(_of_metrics()).items()
    formulas = {name: written_out(each.this) for name, each in columns if not _is_aggregate(each)}
    sums = [each.alias for each in _aggregates(_of_metrics(), "decisions") if each.find(exp.Sum)]
    return list(intervals.selects(formulas, sums))


def _columns(selects: Iterable[exp.Query]) -> dict[str, exp.Expr]:
    return {column.alias: column for select in selects for column in select.selects}


def _is_aggregate(column: exp.Expr) -> bool:
    return bool(column.find(exp.AggFunc)) and not column.find(exp.Window)


def _aggregates(selects: list[exp.Query], step: str) -> list[exp.Expr]:
    """Those of the files that read this step."""
    reading = (each for each in selects if next(each.find_all(exp.Table)).name == step)
    return [column.copy() for column in _columns(reading).values() if _is_aggregate(column)]


def _layers(step: str, selects: list[exp.Query]) -> dict[str, exp.Query]:
    columns = _columns(selects)

    @cache
    def depth(name: str) -> int:
        if _is_aggregate(columns[name]):
            return 0
        named = (each.name for each in columns[name].find_all(exp.Column))
        return 1 + max((depth(each) for each in named if each in columns), default=0)

    names = ["sums", *(f"{step}_{n}" for n in range(1, max(map(depth, columns)))), step]
    return {
        name: exp.Select(
            expressions=[exp.Star(), *(each for n, each in columns.items() if depth(n) == level)]
        ).from_(names[level - 1], copy=False)
        for level, name in enumerate(names[1:], 1)
    }


def _grouped(columns: list[exp.Expr], step: str, *also_by: str) -> exp.Query:
    keys = [exp.Placeholder(this="keys"), exp.Placeholder(this="places")]
    group = exp.Group(expressions=[*(key.copy() for key in keys), *map(exp.column, also_by)])
    return exp.Select(expressions=[*keys, *columns], group=group).from_(step, copy=False)


def _by_cluster(of_cases: list[exp.Expr], of_clusters: list[exp.Expr]) -> dict[str, exp.Query]:
    """A SUM, MIN or MAX is taken twice: within each cluster, as `cluster_NAME`, then over them."""
    inner = [sqlglot.parse_one("CASE WHEN cluster_key IS NULL THEN SUM(n) ELSE 1 END AS copies")]
    outer = [column.copy() for column in of_cases]
    for column in outer:
        aggregate = next(column.find_all(exp.AggFunc))
        inner.append(exp.alias_(aggregate, f"cluster_{column.alias}"))
        aggregate.set("this", exp.column(inner[-1].alias))
    alike = ("cluster_key", "solo_score", "solo_rival", "solo_weight")
    return {
        "cluster_sums": _grouped(inner, "clustered", *alike),
        "sums_by_cluster": _grouped(outer + of_clusters, "cluster_sums"),
    }


def _guarded(sums: list[exp.Expr]) -> dict[str, exp.Query]:
    if_faulty = {
        "n": "0",
        "n_excluded": "all_rows",
        "cutoff": "CASE WHEN $at_top THEN NULL ELSE cutoff END",
        "evalsql_top": "evalsql_top",
    }
    columns = [
        f"CASE WHEN faulty = 0 THEN {name} ELSE {if_faulty.get(name, 'NULL')} END AS {name}"
        for name in (each.alias for each in sums)
    ]
    query = f"SELECT $keys, $places, {', '.join(columns)} FROM checked_sums"
    return {"guarded_sums": sqlglot.parse_one(query, read="duckdb", into=exp.Select)}


def _defaulted(sums: list[exp.Expr]) -> dict[str, exp.Query]:
    """One group's scores may lie in [0, 1] by chance, so all of a model's groups decide."""
    columns = [
        f"CASE WHEN has_default_threshold(improper_scores) THEN {name} END AS {name}"
        if name in ("tp", "fp", "fn", "tn", "cutoff")
        else name
        for name in (each.alias for each in sums)
    ]
    query = f"SELECT $keys, $places, {', '.join(columns)} FROM sums"
    return {"defaulted_sums": sqlglot.parse_one(query, read="duckdb", into=exp.Select)}
