"""Every metric that sql/metrics computes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    needs: str
    """`cases`, their confusion `matrix`, their `scores`, a `fit` to those, or their `ranks`."""
    meaning: str = ""
    type: str = "double"
    """Or `whole`, or `mass`: a sum of weights, which is whole without --weight."""
    interval: str = ""
    """The file in sql/intervals that gives its interval, if it has one."""


def _rate(meaning: str = "") -> Metric:
    return Metric("matrix", meaning)


def _share(meaning: str = "") -> Metric:
    return Metric("matrix", meaning, interval="share")


METRICS = {
    "n": Metric("cases", "cases evaluated", "whole"),
    "n_excluded": Metric("cases", "cases left out", "whole"),
    "positives": Metric("cases", type="mass"),
    "negatives": Metric("cases", type="mass"),
    "auc": Metric("ranks", "area under the ROC curve", interval="auc"),
    "gini": Metric("ranks", interval="auc"),
    "auc_se": Metric("ranks", "standard error of the AUC"),
    "threshold": Metric("matrix"),
    "tp": Metric("matrix", "true positives", "mass"),
    "fp": Metric("matrix", "false positives (Type I error)", "mass"),
    "fn": Metric("matrix", "false negatives (Type II error)", "mass"),
    "tn": Metric("matrix", "true negatives", "mass"),
    "accuracy": _share(),
    "error_rate": _share(),
    "precision": _share("positive predictive value"),
    "recall": _share("sensitivity, true positive rate"),
    "specificity": _share("true negative rate"),
    "fpr": _share("false positive rate"),
    "fnr": _share("false negative rate"),
    "npv": _share("negative predictive value"),
    "f1": _rate(),
    "balanced_accuracy": _rate(),
    "mcc": _rate("Matthews correlation"),
    "kappa": _rate("Cohen's kappa"),
    "average_precision": Metric("ranks"),
    "ks": Metric("ranks", "Kolmogorov-Smirnov statistic"),
    "log_loss": Metric("scores"),
    "brier": Metric("scores"),
    "prevalence": Metric("cases", "share of positives", interval="share"),
    "flag_rate": _share("share flagged"),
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
