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

GATHERED = {
    "sums": "The sums over each group that its metrics are made of.",
    "measures": "The metrics, each from the columns before it.",
}
"""The two steps that are gathered from the files in sql/metrics."""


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
    folders = ("analyses", "steps", "plans", "input", "review")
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
    return found | {template: query}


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
    files = sorted(SQL_FOLDER.glob("metrics/*.sql"))
    columns = {column.alias: column for path in files for column in _parsed(path).selects}

    @cache
    def depth(name: str) -> int:
        if columns[name].find(exp.AggFunc):
            return 0
        named = (each.name for each in columns[name].find_all(exp.Column))
        return 1 + max((depth(each) for each in named if each in columns), default=0)

    def at(level: int) -> list[exp.Expr]:
        return [column for name, column in columns.items() if depth(name) == level]

    keys = [exp.Placeholder(this="keys"), exp.Placeholder(this="places")]
    group = exp.Group(expressions=[key.copy() for key in keys])
    sums = exp.Select(expressions=[*keys, *at(0)], group=group).from_("decisions", copy=False)
    names = ["sums", *(f"measures_{n}" for n in range(1, max(map(depth, columns)))), "measures"]
    layers: dict[str, exp.Query] = {
        name: exp.Select(expressions=[exp.Star(), *at(level)]).from_(names[level - 1], copy=False)
        for level, name in enumerate(names[1:], 1)
    }
    return {"sums": {"sums": sums}, "measures": layers}
