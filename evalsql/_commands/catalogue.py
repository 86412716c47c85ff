"""Every metric that sql/metrics computes, and how a set of them is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalsql._commands.record import Request
from evalsql._errors import OptionError, shown, suggestion


@dataclass(frozen=True)
class Metric:
    needs: str
    """`cases`, their confusion `matrix`, their `scores`, or the `ranks` of those."""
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
    "gini": Metric("ranks"),
    "auc_se": Metric("ranks", "DeLong's standard error"),
    "threshold": Metric("matrix"),
    "tp": Metric("matrix", "true positives", "mass"),
    "fp": Metric("matrix", "false positives (Type I error)", "mass"),
    "fn": Metric("matrix", "false negatives (Type II error)", "mass"),
    "tn": Metric("matrix", "true negatives", "mass"),
    "accuracy": _rate(has_interval=True),
    "error_rate": _rate(),
    "precision": _rate("positive predictive value", True),
    "recall": _rate("sensitivity, true positive rate", True),
    "specificity": _rate("true negative rate", True),
    "fpr": _rate("false positive rate"),
    "fnr": _rate("false negative rate"),
    "npv": _rate("negative predictive value", True),
    "f1": _rate(),
    "balanced_accuracy": _rate(),
    "mcc": _rate("Matthews correlation"),
    "kappa": _rate("Cohen's kappa"),
    "average_precision": Metric("ranks"),
    "ks": Metric("ranks", "Kolmogorov-Smirnov statistic"),
    "log_loss": Metric("scores"),
    "brier": Metric("scores"),
}
ENDS = {
    f"{name}_{end}": Metric(metric.needs)
    for name, metric in METRICS.items()
    for end in ("low", "high")
    if metric.has_interval
}
COLUMNS = METRICS | ENDS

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

FOR_CURVES = ["ranged_counts", "streamed_counts", "counted_cases"]
"""The plans for whatever reads `running_counts`."""


def metric_named(name: str) -> str:
    if name.lower() not in COLUMNS:
        raise OptionError(
            f"Unknown metric {shown(name)}.{suggestion(name, COLUMNS)} "
            f"The metrics are {', '.join(COLUMNS)}."
        )
    return name.lower()


def measuring(
    template: str, columns: list[str], metrics: Sequence[str], thresholds: list[float]
) -> Request:
    """A request for a template that reads these metrics from `measures`, at one threshold."""
    needs = [COLUMNS[name].needs for name in metrics]
    doubts = ["default_threshold"] if "matrix" in needs else []
    doubts += ["intervals"] if any(name in ENDS or name == "auc_se" for name in metrics) else []
    doubts += ["auc"] if "auc" in columns else []
    ranks = "ranks" in needs
    return Request(
        template,
        columns,
        steps=[] if ranks else [("segments", "unranked")],
        plans=["ranked_segments", *FOR_CURVES] if ranks else ["counted_cases"],
        facts=[] if ranks or "scores" in needs else ["counts_only"],
        values={"each_threshold": False},
        thresholds=thresholds,
        doubts=doubts,
    )
