"""A result as the writers see it, and how its values read to a person."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyRelation

from evalsql._commands.record import Look

Row = Mapping[str, Any]

# Control characters, and those that reorder the text around them.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

CELL_NAMES = {
    ("positive", "positive"): ("true positives", ""),
    ("positive", "negative"): ("false negatives", "Type II error"),
    ("negative", "positive"): ("false positives", "Type I error"),
    ("negative", "negative"): ("true negatives", ""),
}
"""By actual and predicted class."""


@dataclass(frozen=True)
class View:
    relation: DuckDBPyRelation
    look: Look
    keys: Sequence[str]
    noted: DuckDBPyRelation | None = None
    """The same rows with the request's notes: columns that only a table or a chart may show."""
    classes: Sequence[str] = ()
    """Those of --classes or of the class scores, in order, under --multiclass."""

    @property
    def columns(self) -> list[str]:
        return self.relation.columns

    @property
    def figures(self) -> list[str]:
        """The columns after the keys."""
        return self.columns[len(self.keys) :]

    @property
    def is_gate(self) -> bool:
        return "passed" in self.figures

    @property
    def failures(self) -> int:
        return len(self.relation.filter("NOT passed"))

    def rows(self, limit: int | None = None, offset: int = 0) -> Iterator[dict[str, Any]]:
        relation = self.relation if limit is None else self.relation.limit(limit, offset)
        columns = self.columns
        return (dict(zip(columns, row, strict=True)) for row in relation.iter_rows())

    def text(self, column: str, value: object) -> str:
        return key_text(value) if column in self.keys else figure_text(column, value)

    def is_number(self, column: str) -> bool:
        kind = str(self.relation.types[self.columns.index(column)])
        return column not in self.keys and kind in ("BIGINT", "DOUBLE")


def visible(text: str) -> str:
    """Text that cannot move the cursor, change colours or start a new line."""
    return _INVISIBLE.sub(lambda match: ascii(match.group())[1:-1], text)


def key_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else visible(str(value))


def figure_text(column: str, value: object, brief: bool = False) -> str:
    """A page is `brief`: it has fewer digits, and commas between thousands."""
    commas = "," if brief else ""
    if type(value) is int:
        return f"{value:{commas}}"
    if not isinstance(value, float):
        return key_text(value)
    # A threshold must give the same counts when typed back in.
    if column == "threshold" or not math.isfinite(value):
        return repr(value).removesuffix(".0")
    # With four decimals, a gate could show 0.8000 failing `>= 0.8`.
    if column == "value":
        return repr(round(value, 8)).removesuffix(".0")
    if column in ("p_value", "spiegelhalter_p"):
        return f"{value:.{2 if brief else 6}g}"
    if value == 0 or abs(value) >= 0.001:
        return f"{value:{commas}.{3 if brief else 4}f}"
    return f"{value:.2e}"
