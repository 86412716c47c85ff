"""Reads the files in sql/."""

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


def formulas() -> dict[str, Macro]:
    """The macros that are the same on every engine."""
    return macros("formulas.sql")


def parsed(path: Path) -> exp.Query:
    query = sqlglot.parse_one(_COMMENT.sub("", path.read_text(encoding="utf-8")), read="duckdb")
    assert isinstance(query, exp.Query)
    # Not every engine has named windows.
    for select in list(query.find_all(exp.Select)):
        eliminate_window_clause(select)
    return query
