"""Metrics by name, and the columns that commands give by default."""

import re
from collections.abc import Mapping
from typing import Any

from evalsql._commands.class_catalogue import OVER_CLASSES
from evalsql._errors import OptionError, shown, suggestion
from evalsql._metrics import METRICS, Metric

ENDS = {
    f"{name}_{end}": Metric(metric.needs)
    for name, metric in METRICS.items()
    for end in ("low", "high")
    if metric.interval
}
COLUMNS = METRICS | ENDS

_OTHER_NAMES = {
    **dict.fromkeys(("tpr", "sensitivity"), "recall"),
    **dict.fromkeys(("ap", "auprc", "pr_auc"), "average_precision"),
    "tnr": "specificity",
    "ppv": "precision",
}

CASES = ["n", "n_excluded"]
AREAS = ["positives", "negatives", "auc", "gini"]
AUC_INTERVAL = ["auc_se", "auc_low", "auc_high"]
RATES = [
    *("tp", "fp", "fn", "tn", "accuracy", "error_rate", "precision", "recall", "specificity"),
    *("fpr", "fnr", "npv", "f1", "balanced_accuracy", "mcc", "kappa"),
]
RATE_INTERVALS = [
    f"{name}_{end}"
    for name in ("accuracy", "precision", "recall", "specificity", "npv")
    for end in ("low", "high")
]


def metric_named(name: str) -> Metric:
    if name not in COLUMNS and (name in OVER_CLASSES or re.fullmatch(r"top\d+_accuracy", name)):
        raise OptionError(f"{shown(name)} is a metric of several classes. Add --multiclass.")
    if name in _OTHER_NAMES:
        raise OptionError(f"The metric {shown(name)} is called {_OTHER_NAMES[name]} here.")
    if name not in COLUMNS:
        raise OptionError(
            f"Unknown metric {shown(name)}.{suggestion(name, COLUMNS)} "
            f"The metrics are {', '.join(METRICS)}."
        )
    return COLUMNS[name]


def metrics_in(given: list[str]) -> list[str]:
    """Those that --metric names, each once."""
    return once_each([name.strip().lower() for text in given for name in text.split(",")])


def with_ends(names: list[str], known: Mapping[str, Any]) -> list[str]:
    """Each followed by the ends of its interval, if it has one."""
    ends = [(name, end) for name in names for end in ("", "_low", "_high")]
    return once_each([name + end for name, end in ends if not end or name + end in known])


def once_each(names: list[str]) -> list[str]:
    return [name for at, name in enumerate(names) if name not in names[:at]]


def is_interval(name: str) -> bool:
    return name in ENDS or name == "auc_se"
