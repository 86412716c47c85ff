"""The options that every command shares, checked once."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from evalsql._errors import OptionError, shown

PERIODS = ("day", "week", "month", "quarter", "year")


class Role(Enum):
    CLASS = "class"
    NUMBER = "number"
    KEY = "key"
    TIME = "time"


class Wanted(NamedTuple):
    """A column of the user's, and what it is read as."""

    role: Role
    name: str
    flag: str


@dataclass(frozen=True)
class Options:
    label: str
    scores: tuple[str, ...]
    predictions: tuple[str, ...]
    positive: object
    negative: object
    one_vs_rest: bool
    lower_is_positive: bool
    weight: str | None
    count: str | None
    by: tuple[str, ...]
    time: str | None
    every: str | None
    where: str | None
    level: float

    def __post_init__(self) -> None:
        for column in self.wanted:
            if not isinstance(column.name, str) or not column.name or "\0" in column.name:
                raise OptionError(f"{column.flag} takes a column's name, not {shown(column.name)}.")
        for flag, names in (("--by", self.by), ("--score and --prediction", self.models)):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise OptionError(f"{shown(repeated[0])} is given twice in {flag}. Give it once.")
        if self.every not in (None, *PERIODS):
            raise OptionError(f"--every takes {', '.join(PERIODS)}, not {shown(self.every)}.")
        if (self.time is None) != (self.every is None):
            raise OptionError(f"--time and --every go together; --every is {'|'.join(PERIODS)}.")
        if self.one_vs_rest and (self.positive is None or self.negative is not None):
            raise OptionError("--one-vs-rest needs --positive, and does not go with --negative.")
        if self.lower_is_positive and not self.scores:
            raise OptionError("--lower-is-positive is for --score, not for --prediction.")

    @property
    def models(self) -> tuple[str, ...]:
        return self.scores + self.predictions

    @property
    def wanted(self) -> list[Wanted]:
        groups: list[tuple[Role, str, Iterable[str | None]]] = [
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
    def group_names(self) -> tuple[str, ...]:
        return self.by + (("period",) if self.time else ())


def as_tuple(value: Any) -> tuple[Any, ...]:
    """An option that repeats takes one value or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def all_of(filters: Any) -> str | None:
    """Several filters as one. A line end closes a comment that would swallow the bracket."""
    texts = [str(each) for each in as_tuple(filters)]
    if len(texts) < 2:
        return texts[0] if texts else None
    return " AND ".join(
        f"({text}\n)" if re.search("--|#|//", text) else f"({text})" for text in texts
    )


def checked_number(value: Any, flag: str, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        # Through text, so that a NumPy float32 0.7 is 0.7.
        number = float(str(value))
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise OptionError(f"{flag} takes a number, not {shown(value)}.")
    if not low <= number <= high:
        span = (
            f"from {low:g} to {high:g}" if high < 1e100 else f"that is finite and at least {low:g}"
        )
        raise OptionError(f"{flag} takes a number {span}, not {value}.")
    return number


def checked_whole(value: Any, flag: str, low: int, high: int) -> int:
    number = checked_number(value, flag)
    if not (number.is_integer() and low <= number <= high):
        raise OptionError(f"{flag} takes a whole number from {low} to {high:,}, not {value}.")
    return int(number)


def checked_level(value: Any) -> float:
    level = checked_number(value, "--level")
    if not 0 < level < 1:
        raise OptionError(f"--level takes a number between 0 and 1, such as 0.95, not {value}.")
    return level
