"""Each command's own options, checked and turned into a template's parameters and columns."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from evalsql._commands import requirements as _requirements
from evalsql._commands.options import Options, as_tuple, checked_number, checked_whole
from evalsql._commands.requirements import Requirement
from evalsql._errors import OptionError, shown
from evalsql._sql import templates

DEFAULT_THRESHOLD = 0.5
MAX_THRESHOLDS = 2_000
MAX_REQUIREMENTS = 100
MAX_BINS = 10_000
MAX_AUC_BINS = 2**24
MAX_POINTS = 10**9
GOALS = ("f1", "youden", "mcc")

_WILSON_RATES = ("accuracy", "precision", "recall", "specificity", "npv")
INTERVAL_COLUMNS = (
    "auc_se",
    *(f"{metric}_{end}" for metric in ("auc", *_WILSON_RATES) for end in ("low", "high")),
)
OPTIONAL_COLUMNS = {
    **dict.fromkeys(INTERVAL_COLUMNS, "ci"),
    "partial_auc": "max_fpr",
    "auc_error": "bins",
    "cost": "cost_fp",
}
"""The columns that appear only with an option."""

COUNTS_STEP = {
    "metrics": "threshold_counts",
    "threshold": "best_point",
    "summary": "totals",
    "check": "totals",
}
"""Where `rates` takes its confusion matrix from."""


@dataclass(frozen=True)
class Analysis:
    command: str
    with_options: Collection[str] = ()
    values: Mapping[str, object] = field(default_factory=dict)
    thresholds: tuple[float, ...] = ()
    """Strictest first. Empty for the default."""
    bins: int | None = None
    quantile: bool = False
    max_points: int | None = None
    requirements: tuple[Requirement, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [
            name
            for name in templates.output_columns(self.command)
            if name not in OPTIONAL_COLUMNS or OPTIONAL_COLUMNS[name] in self.with_options
        ]

    @property
    def metrics(self) -> list[str]:
        """What the result tells about."""
        return [each.metric for each in self.requirements] or self.columns

    @property
    def uses_threshold(self) -> bool:
        if self.command == "check":
            at_threshold = set(templates.output_columns("metrics")) - {"n", "n_excluded"}
            return not at_threshold.isdisjoint(self.metrics)
        return self.command in ("confusion", "metrics", "summary")

    @property
    def is_plain_auc(self) -> bool:
        return self.command == "auc" and not self.with_options

    @property
    def bins_scores(self) -> bool:
        return self.command == "auc" and self.bins is not None

    @property
    def needs_probabilities(self) -> bool:
        return self.command == "calibration" and not self.quantile


def weight_sums(command: str) -> set[str]:
    """The columns that are whole numbers unless there are weights."""
    return {"n"} if command == "confusion" else {"tp", "fp", "fn", "tn", "positives", "negatives"}


def whole_columns(command: str, weighted: bool) -> set[str]:
    sums = weight_sums(command)
    return ({"n", "n_excluded", "bin"} - sums) | (set() if weighted else sums)


def at_thresholds(command: str, options: Options, threshold: Any, ci: bool = False) -> Analysis:
    return Analysis(
        command, ["ci"] if ci else [], thresholds=_thresholds(command, options, threshold)
    )


def _thresholds(command: str, options: Options, threshold: Any) -> tuple[float, ...]:
    given = as_tuple(threshold)
    if given and not options.scores:
        raise OptionError("--threshold is for --score. With --prediction the classes are given.")
    if len(given) > 1 and command != "metrics":
        raise OptionError(f"{command} takes one --threshold. For several, use metrics.")
    if len(given) > MAX_THRESHOLDS:
        raise OptionError(f"metrics takes at most {MAX_THRESHOLDS:,} thresholds. For all, use roc.")
    numbers = {checked_number(each, "--threshold") for each in given}
    return tuple(sorted(numbers, reverse=not options.lower_is_positive))


def curve(command: str, max_points: Any) -> Analysis:
    if max_points is None:
        return Analysis(command)
    return Analysis(command, max_points=checked_whole(max_points, "--max-points", 2, MAX_POINTS))


def auc(ci: bool, max_fpr: Any, bins: Any) -> Analysis:
    given = {"ci": ci or None, "max_fpr": max_fpr, "bins": bins}
    if max_fpr is not None:
        max_fpr = checked_number(max_fpr, "--max-fpr", 0, 1)
        if max_fpr == 0:
            raise OptionError("--max-fpr must be above 0: there is no area left of it.")
    return Analysis(
        "auc",
        [name for name, value in given.items() if value is not None],
        {"max_fpr": max_fpr},
        bins=None if bins is None else checked_whole(bins, "--bins", 1, MAX_AUC_BINS),
    )


def threshold(options: Options, **rules: Any) -> Analysis:
    _need_scores("threshold", options)
    given = {name: value for name, value in rules.items() if value is not None}
    if set(given) == {"cost_fp", "cost_fn"}:
        costs = {name: _finite(value, name) for name, value in given.items()}
        if not any(costs.values()):
            raise OptionError("--cost-fp or --cost-fn must be above 0.")
        return Analysis("threshold", ["cost_fp"], {"rule": "cost", **costs})
    if len(given) != 1 or given.keys() & {"cost_fp", "cost_fn"}:
        raise OptionError(
            "Give one rule: --max-fpr, --min-recall, --min-precision, --budget, --maximize, "
            "or both --cost-fp and --cost-fn."
        )
    ((rule, value),) = given.items()
    if rule == "maximize":
        if str(value).lower() not in GOALS:
            raise OptionError(f"--maximize takes {', '.join(GOALS)}, not {shown(value)}.")
        return Analysis("threshold", values={"rule": value.lower()})
    bound = _finite(value, rule) if rule == "budget" else checked_number(value, _flag(rule), 0, 1)
    return Analysis("threshold", values={"rule": rule, "bound": bound})


def compare(options: Options) -> Analysis:
    _need_scores("compare", options)
    if len(options.scores) < 2:
        raise OptionError("compare needs two or more models: --score new --score old.")
    return Analysis("compare")


def binned(command: str, options: Options, bins: Any, quantile: bool = False) -> Analysis:
    _need_scores(command, options)
    return Analysis(command, bins=checked_whole(bins, "--bins", 1, MAX_BINS), quantile=quantile)


def check(options: Options, require: Any, threshold: Any) -> Analysis:
    texts = as_tuple(require)
    if not 1 <= len(texts) <= MAX_REQUIREMENTS:
        raise OptionError(
            f"check takes 1 to {MAX_REQUIREMENTS} requirements, such as --require 'auc >= 0.8'."
        )
    metrics = templates.output_columns("summary")
    return Analysis(
        "check",
        thresholds=_thresholds("check", options, threshold),
        requirements=tuple(_requirements.parse(text, metrics) for text in texts),
    )


def _need_scores(command: str, options: Options) -> None:
    if options.predictions:
        raise OptionError(f"{command} needs --score. A --prediction has no scores to rank.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _finite(value: Any, name: str) -> float:
    return checked_number(value, _flag(name), 0, sys.float_info.max)
