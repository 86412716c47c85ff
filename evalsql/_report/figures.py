"""What a report shows, as rows of the commands' results."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalsql._commands.options import Options
from evalsql._output.view import View

Row = dict[str, Any]


class Sql(NamedTuple):
    title: str
    reads: str
    text: str


class Excerpt(NamedTuple):
    rows: list[Row]
    total: int
    """How many there were; `rows` may be fewer."""


class Histogram(NamedTuple):
    rows: list[Row]
    edges: list[float]
    """Strictest first."""
    is_log: bool
    has_overflow: bool
    """Whether the outer bars also hold the scores beyond them."""


@dataclass
class Groups:
    shown: Excerpt
    """The weakest first. Each has an `evalsql_key`, and its rates at the starting threshold."""
    rates: dict[float, dict[int, Row]] = field(default_factory=dict)
    """By threshold and `evalsql_key`."""
    extremes: dict[str, tuple[Row, Row]] = field(default_factory=dict)
    """For a rate, the groups in which it is most surely high and most surely low."""
    slices: list[Row] | None = None
    """None where they cannot be tested."""


@dataclass
class Change:
    """The other rows against the baseline. Each row has `drift`'s columns and a gap per metric."""

    overall: Row
    groups: Excerpt
    periods: Excerpt


@dataclass
class Model:
    name: str
    summary: Row
    threshold: float | None = None
    """None for a model that gives classes."""
    is_youden: bool = False
    roc: list[Row] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)
    """`metrics` at the thresholds of `roc` and at the starting one, strictest first."""
    histogram: Histogram | None = None
    calibration: list[Row] = field(default_factory=list)
    groups: Groups | None = None
    change: Change | None = None
    matrix: View | None = None
    """This and the next two are for several classes."""
    classes: Excerpt | None = None
    confusions: list[Row] = field(default_factory=list)


@dataclass
class Figures:
    options: Options
    models: list[Model]
    comparison: list[Row] = field(default_factory=list)
    periods: Excerpt | None = None
    warnings: list[str] = field(default_factory=list)
    statements: list[Sql] = field(default_factory=list)

    @property
    def main_metric(self) -> str:
        return "accuracy" if self.options.multiclass else "auc"
