"""Finds and parses the files in sql/."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import sqlglot
from sqlglot import exp
from sqlglot.transforms import eliminate_window_clause

_PACKAGE = Path(__file__).parent.parent
# A wheel carries sql/ inside the package; a checkout has it beside the package.
SQL_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"

_COMMENT = re.compile(r"^\s*--.*$", re.MULTILINE)
_MACRO = re.compile(r"^CREATE MACRO (\w+)\((.*?)\) AS\s(.*?);$", re.MULTILINE | re.DOTALL)
_REPEATED = re.compile(r"^-- Repeated (\d+) times: (.*)$", re.MULTILINE)

GATHERED = {
    "sums": "The sums over each group that its metrics are made of.",
    "sums_by_cluster": "The sums over each cluster, and then over each group's clusters.",
    "guarded_sums": "No case counts in a group that has a fault: n is 0, and each metric NULL.",
    "defaulted_sums": "A model with scores outside [0, 1] has no default threshold to count at.",
    "measures": "The metrics, each from the columns before it.",
}
"""The steps that are gathered from the files in sql/metrics."""


@dataclass(frozen=True)
class Macro:
    parameters: tuple[str, ...]
    text: str
    written_in: str

    @cached_property
    def body(self) -> exp.Expr:
        return sqlglot.parse_one(self.text, read=self.written_in)


@cache
def macros(path: str, written_in: str = "duckdb") -> dict[str, Macro]:
    text = _COMMENT.sub("", (SQL_FOLDER / path).read_text(encoding="utf-8"))
    return {
        name: Macro(tuple(re.findall(r"\w+", parameters)), body, written_in)
        for name, parameters, body in _MACRO.findall(text)
    }


@cache
def paths() -> dict[str, Path]:
    """Every template that is a step of its own."""
    folders = ("analyses", "steps", "classes", "guards", "plans", "input", "review")
    found = (path for folder in folders for path in sorted(SQL_FOLDER.glob(f"{folder}/*.sql")))
    return {path.stem: path for path in found}


def comment(template: str) -> str:
    if template in GATHERED:
        return GATHERED[template]
    return paths()[template].read_text(encoding="utf-8").partition("\n")[0].removeprefix("-- ")


@cache
def parts(template: str) -> dict[str, exp.Query]:
    """A template's own CTEs, then its main SELECT under its own name. Callers copy them."""
    if template in GATHERED:
        return _gathered()[template]
    query = _parsed(paths()[template])
    found = {cte.alias: cte.this for cte in query.ctes}
    query.set("with_", None)
    found[template] = query
    repeated = _REPEATED.search(paths()[template].read_text(encoding="utf-8"))
    return _unrolled(found, int(repeated[1]), repeated[2].split(", ")) if repeated else found


def _unrolled(found: dict[str, exp.Query], times: int, loop: list[str]) -> dict[str, exp.Query]:
    """Each round reads the one before. Few engines allow a window in a recursive query."""
    names = list(found)
    before = names[: names.index(loop[0])]
    unrolled = {name: found[name] for name in before}
    rounds = [(f"{name}_{at + 1}", name) for at in range(times) for name in loop]
    for new, name in [*rounds, (names[-1], names[-1])]:
        query = found[name].copy()
        for table in query.find_all(exp.Table):
            if table.name == names[names.index(name) - 1]:
                table.set("this", exp.to_identifier(list(unrolled)[-1]))
        unrolled[new] = query
    return unrolled


def _parsed(path: Path) -> exp.Query:
    query = sqlglot.parse_one(_COMMENT.sub("", path.read_text(encoding="utf-8")), read="duckdb")
    assert isinstance(query, exp.Query)
    # Not every engine has named windows.
    for select in list(query.find_all(exp.Select)):
        eliminate_window_clause(select)
    return query


@cache
def _gathered() -> dict[str, dict[str, exp.Query]]:
    """All aggregates go into one GROUP BY. Any other column goes after those that it names."""
    files = [_parsed(path) for path in sorted(SQL_FOLDER.glob("metrics/*.sql"))]
    columns = {column.alias: column for file in files for column in file.selects}

    @cache
    def depth(name: str) -> int:
        if columns[name].find(exp.AggFunc):
            return 0
        named = (each.name for each in columns[name].find_all(exp.Column))
        return 1 + max((depth(each) for each in named if each in columns), default=0)

    def aggregates(step: str) -> list[exp.Expr]:
        reading = (file for file in files if next(file.find_all(exp.Table)).name == step)
        return [each for file in reading for each in file.selects if depth(each.alias) == 0]

    names = ["sums", *(f"measures_{n}" for n in range(1, max(map(depth, columns)))), "measures"]
    layers: dict[str, exp.Query] = {
        name: exp.Select(
            expressions=[exp.Star(), *(each for n, each in columns.items() if depth(n) == level)]
        ).from_(names[level - 1], copy=False)
        for level, name in enumerate(names[1:], 1)
    }
    return {
        "sums": {"sums": _grouped(aggregates("decisions"), "decisions")},
        "sums_by_cluster": _by_cluster(aggregates("decisions"), aggregates("cluster_sums")),
        "guarded_sums": _guarded(aggregates("decisions") + aggregates("cluster_sums")),
        "defaulted_sums": _defaulted(aggregates("decisions") + aggregates("cluster_sums")),
        "measures": layers,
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
        "cutoff": "CASE WHEN NOT $at_top THEN cutoff END",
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
        f"CASE WHEN has_default(improper_scores) THEN {name} END AS {name}"
        if name in ("tp", "fp", "fn", "tn", "cutoff")
        else name
        for name in (each.alias for each in sums)
    ]
    query = f"SELECT $keys, $places, {', '.join(columns)} FROM sums"
    return {"defaulted_sums": sqlglot.parse_one(query, read="duckdb", into=exp.Select)}
