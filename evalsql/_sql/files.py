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

_OWN_MACROS = "macros.sql"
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


@cache
def formulas() -> dict[str, Macro]:
    """The macros that are the same on every engine: the shared ones, and each folder's own."""
    paths = sorted([*SQL_FOLDER.glob("macros/*.sql"), *SQL_FOLDER.glob(f"*/{_OWN_MACROS}")])
    return {
        name: macro
        for path in paths
        for name, macro in macros(path.relative_to(SQL_FOLDER).as_posix()).items()
    }


def queries_in(folder: str) -> list[Path]:
    """A folder's files, apart from its macros."""
    return sorted(path for path in SQL_FOLDER.glob(f"{folder}/*.sql") if path.name != _OWN_MACROS)


def parsed(path: Path) -> exp.Query:
    query = sqlglot.parse_one(_COMMENT.sub("", path.read_text(encoding="utf-8")), read="duckdb")
    assert isinstance(query, exp.Query)
    # Not every engine has named windows.
    for select in list(query.find_all(exp.Select)):
        eliminate_window_clause(select)
    return query
