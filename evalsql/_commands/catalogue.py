"""Every metric that sql/metrics computes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evalsql._commands.class_catalogue import OVER_CLASSES
from evalsql._errors import OptionError, shown, suggestion


@dataclass(frozen=True)
class Metric:
    needs: str
    """`cases`, their confusion `matrix`, their `scores`, a `fit` to those, or their `ranks`."""
    meaning: str = ""
    type: str = "double"
    """Or `whole`, or `mass`: a sum of weights, which is whole without --weight."""
    has_interval: bool = False


def _rate(meaning: str = "", has_interval: bool = False) -> Metric:
    return Metric("matrix", meaning, has_interval=has_interval)


METRICS = {
    "n": Metric("cases", "cases evaluated", "whole"),
    "n_excluded": Metric("cases", "cases left out", "whole"),
    "positives": Metric("cases", type="mass"),
    "negatives": Metric("cases", type="mass"),
    "auc": Metric("ranks", "area under the ROC curve", has_interval=True),
    "gini": Metric("ranks", has_interval=True),
    "auc_se": Metric("ranks", "standard error of the AUC"),
    "threshold": Metric("matrix"),
    "tp": Metric("matrix", "true positives", "mass"),
    "fp": Metric("matrix", "false positives (Type I error)", "mass"),
    "fn": Metric("matrix", "false negatives (Type II error)", "mass"),
    "tn": Metric("matrix", "true negatives", "mass"),
    "accuracy": _rate(has_interval=True),
    "error_rate": _rate(has_interval=True),
    "precision": _rate("positive predictive value", True),
    "recall": _rate("sensitivity, true positive rate", True),
    "specificity": _rate("true negative rate", True),
    "fpr": _rate("false positive rate", True),
    "fnr": _rate("false negative rate", True),
    "npv": _rate("negative predictive value", True),
    "f1": _rate(),
    "balanced_accuracy": _rate(),
    "mcc": _rate("Matthews correlation"),
    "kappa": _rate("Cohen's kappa"),
    "average_precision": Metric("ranks"),
    "ks": Metric("ranks", "Kolmogorov-Smirnov statistic"),
    "log_loss": Metric("scores"),
    "brier": Metric("scores"),
    "prevalence": Metric("cases", "share of positives", has_interval=True),
    "flag_rate": _rate("share flagged", True),
    "excluded_rate": Metric("cases", "share left out"),
    "lr_positive": _rate("likelihood ratio of a flag"),
    "lr_negative": _rate("likelihood ratio of no flag"),
    "net_benefit": _rate("net true positives per case"),
    "net_benefit_all": _rate("net benefit of flagging everyone"),
    "mean_score": Metric("scores"),
    "auc_error": Metric("ranks", "the most that ties can hide"),
    "oe_ratio": Metric("scores", "observed over expected positives"),
    "normalized_entropy": Metric("scores", "log loss over that of the prevalence"),
    "ece": Metric("scores", "expected calibration error"),
    "spiegelhalter_z": Metric("scores", "test of calibration"),
    "spiegelhalter_p": Metric("scores", "test of calibration, two-sided"),
    "calibration_slope": Metric("fit", "under 1 where scores are too extreme"),
    "calibration_intercept": Metric("fit", "above 0 where scores are too low"),
}
ENDS = {
    f"{name}_{end}": Metric(metric.needs)
    for name, metric in METRICS.items()
    for end in ("low", "high")
    if metric.has_interval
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
