"""The options that every command shares, each declared once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, NamedTuple

from evalsql._commands.option import Option, checked
from evalsql._commands.words import words_of
from evalsql._errors import OptionError, shown

PERIODS = ("day", "week", "month", "quarter", "year")


class Role(StrEnum):
    CLASS = "class"
    NUMBER = "number"
    KEY = "key"
    TIME = "time"


class Wanted(NamedTuple):
    """A column of the user's, and what it is read as."""

    role: Role
    name: str
    flag: str


def _option(panel: str, kind: str, help: str, name: str = "", **more: Any) -> Any:
    metavar = {"column": "COL", "label": "V"}.get(kind, "")
    usual = {"metavar": metavar, "default": False if kind == "switch" else None}
    return field(metadata={"option": Option(name, kind, help, panel=panel, **usual | more)})


@dataclass(frozen=True)
class Options:
    label: str = _option("Columns", "column", "The true class.", default="label")
    scores: list[str] = _option(
        "Columns", "column", "A probability or rating. Default: score.", "score", repeats=True
    )
    predictions: list[str] = _option(
        "Columns", "column", "A predicted class, in place of a score.", "prediction", repeats=True
    )
    positive: Any = _option("Classes", "label", "The positive label; 0/1, yes/no need none.")
    negative: Any = _option("Classes", "label", "The negative label; others are left out.")
    one_vs_rest: bool = _option("Classes", "switch", "Every other label is negative.")
    lower_is_positive: bool = _option("Classes", "switch", "Flag score <= threshold.")
    weight: str | None = _option("Columns", "column", "Importance or sampling weights.")
    count: str | None = _option("Columns", "column", "How many cases a row stands for.")
    by: list[str] = _option("Rows", "column", "One result per group.", repeats=True)
    time: str | None = _option("Rows", "column", "A date or timestamp, for one result per period.")
    every: str | None = _option(
        "Rows", "choice", "day, week, month, quarter or year.", metavar="PERIOD", choices=PERIODS
    )
    filters: list[str] = _option(
        "Rows", "text", "A row filter; all must hold.", "where", metavar="SQL", repeats=True
    )
    level: float = _option(
        "Output", "number", "The confidence level of every interval.", metavar="P", default=0.95
    )

    @property
    def models(self) -> list[str]:
        return self.scores + self.predictions

    @property
    def where(self) -> str | None:
        """The filters as one. A line end closes a comment that would swallow the bracket."""
        if len(self.filters) < 2:
            return self.filters[0] if self.filters else None
        return " AND ".join([bracketed(text) for text in self.filters])

    @property
    def wanted(self) -> list[Wanted]:
        groups: list[tuple[Role, str, list[Any]]] = [
            (Role.CLASS, "--label", [self.label]),
            (Role.NUMBER, "--score", self.scores),
            (Role.CLASS, "--prediction", self.predictions),
            (Role.NUMBER, "--weight", [self.weight]),
            (Role.NUMBER, "--count", [self.count]),
            (Role.KEY, "--by", self.by),
            (Role.TIME, "--time", [self.time]),
        ]
        return [
            Wanted(role, name, flag)
            for role, flag, names in groups
            for name in names
            if name is not None
        ]

    @property
    def expects_other_classes(self) -> bool:
        return self.one_vs_rest or (self.positive is not None and self.negative is not None)

    @property
    def group_names(self) -> list[str]:
        return self.by + (["period"] if self.time else [])


SHARED = {
    each.name: replace(each.metadata["option"], name=each.metadata["option"].name or each.name)
    for each in fields(Options)
}
"""By the field that holds each."""

THREADS = Option("threads", "whole", "For DuckDB. Default: all cores.", "N", low=1, high=1024)
OF_SOURCES = [
    replace(option, panel="Source")
    for option in (
        Option("query", "text", "A SELECT that stands in for SOURCE.", "SQL"),
        Option("db", "text", "A DuckDB file or SQLAlchemy URL. Also EVALSQL_DB.", "TARGET"),
        Option("dialect", "text", "The SQL to write, such as snowflake.", "NAME"),
        Option("encoding", "text", "Of a text file, such as cp1252.", "NAME"),
        Option("sheet", "text", "Of a workbook.", "NAME"),
        Option("memory_limit", "text", "For DuckDB, such as 2GB.", "SIZE"),
        THREADS,
    )
]
"""They say where the rows are, so dbt has none of them."""


def bracketed(sql: str) -> str:
    return f"({sql}\n)" if re.search("--|#|//", sql) else f"({sql})"


def shared_options(given: Mapping[str, Any]) -> Options:
    values = {name: checked(option, given.get(option.name)) for name, option in SHARED.items()}
    if not values["scores"] and not values["predictions"]:
        values["scores"] = ["score"]
    options = Options(**values)
    for flags, names in (("--by", options.by), ("--score and --prediction", options.models)):
        repeated = [name for name in names if names.count(name) > 1]
        if repeated:
            raise OptionError(f"{shown(repeated[0])} is given twice in {flags}. Give it once.")
    if (options.time is None) != (options.every is None):
        raise OptionError(f"--time and --every go together; --every is {'|'.join(PERIODS)}.")
    if options.one_vs_rest and (options.positive is None or options.negative is not None):
        raise OptionError("--one-vs-rest needs --positive, and does not go with --negative.")
    if options.lower_is_positive and not options.scores:
        raise OptionError("--lower-is-positive is for --score, not for --prediction.")
    if not 0 < options.level < 1:
        raise OptionError(
            f"--level takes a number between 0 and 1, such as 0.95, not {given['level']}."
        )
    words_of([label for label in (options.positive, options.negative) if label is not None])
    return options
