"""What a report shows, as rows of the commands' results."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from evalsql._commands.options import Options
from evalsql._output.view import View
from evalsql._report.shown_metrics import shown_for

Row = dict[str, Any]


class Sql(NamedTuple):
    title: str
    reads: str
    text: str


class Excerpt(NamedTuple):
    rows: list[Row]
    total: int
    """How many rows there were in all. `rows` may have fewer."""


class Histogram(NamedTuple):
    rows: list[Row]
    edges: list[float]
    """The bars' edges, strictest first."""
    is_log: bool
    has_overflow: bool
    """Whether the outer bars also hold the scores beyond them."""


@dataclass
class Groups:
    shown: Excerpt
    """The groups shown, weakest first, with `evalsql_key` and rates at the starting threshold."""
    rates: dict[float, dict[int, Row]] = field(default_factory=dict)
    """The groups' rates, by threshold and then by `evalsql_key`."""
    extremes: dict[str, tuple[Row, Row]] = field(default_factory=dict)
    """For a rate, the groups in which it is most surely high and most surely low."""
    slices: list[Row] | None = None
    """The worst slices, or None where slices cannot be tested."""


@dataclass
class Departures:
    """The periods that differ by more than chance, from a baseline or from the median period."""

    tried: int
    periods: list[date] = field(default_factory=list)
    """The periods that differ, the clearest first."""
    gaps: list[Row] = field(default_factory=list)
    """The clear gaps of the first of `periods`."""
    driver: Row | None = None
    """The group that shows the first gap most clearly or, if no period differs, its own gap."""
    groups_tried: int = 0
    groups_clear: int = 0


class Periods(NamedTuple):
    shown: Excerpt
    """The worst periods and the newest."""
    departures: Departures
    """The periods that differ from the median. With a baseline, only its periods are tested."""
    late: list[date]


@dataclass
class Gaps:
    """Some groups or periods against the baseline."""

    shown: Excerpt
    """The rows shown, each with its drift and, in `evalsql_gaps`, its gap in each metric."""
    clear: list[Row] = field(default_factory=list)
    """The gaps that are beyond chance, the clearest first, whether shown or not."""
    moved: list[Row] = field(default_factory=list)
    """The groups or periods whose scores have shifted, the furthest first."""


@dataclass
class Change:
    """The other rows against the baseline."""

    overall: Gaps
    groups: Gaps | None = None
    vanished: Excerpt | None = None
    """The largest group that has only baseline rows."""
    periods: Gaps | None = None
    periods_outside: list[date] = field(default_factory=list)
    departures: Departures | None = None
    lacks_labels: Row | None = None
    """The gap in `excluded_rate`, if the other rows lack many more labels than the baseline."""


@dataclass
class Model:
    name: str
    summary: Row
    has_scores: bool = False
    """Whether the model gives a score for two classes. Class scores do not count."""
    threshold: float | None = None
    """The starting threshold. None for a model that gives classes, and under --thresholds."""
    is_youden: bool = False
    roc: list[Row] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)
    """`metrics` at the thresholds of `roc` and at the starting one, strictest first."""
    histogram: Histogram | None = None
    calibration: list[Row] = field(default_factory=list)
    groups: Groups | None = None
    periods: Periods | None = None
    change: Change | None = None
    expected: list[Row] = field(default_factory=list)
    """Rows of `estimate`, where labels are late."""
    mistakes: list[Row] | None = None
    matrix: View | None = None
    """This and the next three fields are for several classes. Tags have only `classes`."""
    classes: Excerpt | None = None
    confusions: list[Row] = field(default_factory=list)
    weakest_class: tuple[Row, Row] | None = None
    """The weakest class's row of `classes`, and its largest confusion."""

    @property
    def cut(self) -> list[float]:
        """The threshold, as the commands take it."""
        return [] if self.threshold is None else [self.threshold]


class Pair(NamedTuple):
    a: str
    b: str
    tests: dict[str, Row]
    """The row of `compare` for each metric."""

    @property
    def main_metric(self) -> str:
        return next(name for name in ("auc", "accuracy", "micro_f1") if name in self.tests)


@dataclass
class Figures:
    options: Options
    models: list[Model]
    pairs: list[Pair] = field(default_factory=list)
    late: list[date] = field(default_factory=list)
    """The periods that lack many labels."""
    of_complete_periods: "Figures | None" = None
    """If some periods are late, the same figures without those periods."""
    unlabelled_share: float = 0
    """The share of all rows, including those of late periods, that have no label."""
    warnings: list[str] = field(default_factory=list)
    statements: list[Sql] = field(default_factory=list)

    @property
    def judged(self) -> "Figures":
        """The figures that the findings rest on, which leave out any late periods."""
        return self.of_complete_periods or self

    @property
    def main_metric(self) -> str:
        return shown_for(self.options).watched[0]
