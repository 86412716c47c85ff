"""The metrics of several classes, which sql/classes/class_measures.sql computes."""

import re
from dataclasses import dataclass

from evalsql._commands.options import Options
from evalsql._commands.record import Request
from evalsql._errors import OptionError, shown, suggestion


@dataclass(frozen=True)
class ClassMetric:
    slots: str
    """Those of sql/classes/class_slots.sql that it needs."""
    meaning: str = ""
    source: str = ""
    """Its column in the steps, if that has another name."""
    is_ranked: bool = False
    notes: str = ""
    """The column that counts the classes which it leaves out."""


OVER_CLASSES = {
    "n": ClassMetric("overall"),
    "n_excluded": ClassMetric("overall"),
    "accuracy": ClassMetric("overall"),
    "balanced_accuracy": ClassMetric("decided", "mean recall", "macro_recall", notes="unlabelled"),
    "macro_precision": ClassMetric("decided", "each class counts alike", notes="unpredicted"),
    "macro_recall": ClassMetric("decided", notes="unlabelled"),
    "macro_f1": ClassMetric("decided"),
    "weighted_precision": ClassMetric("decided", "each by its support", notes="unpredicted"),
    "weighted_recall": ClassMetric("decided"),
    "weighted_f1": ClassMetric("decided"),
    "mcc": ClassMetric("decided", "Matthews correlation", "class_mcc"),
    "kappa": ClassMetric("decided", "Cohen's kappa", "class_kappa"),
    "macro_auc": ClassMetric("ranked", "each class against the rest", "", True, "unranked"),
    "weighted_auc": ClassMetric("ranked", is_ranked=True),
    "macro_average_precision": ClassMetric("ranked", is_ranked=True, notes="unranked"),
    "log_loss": ClassMetric("true_score", source="class_log_loss"),
    "brier": ClassMetric("true_score ranked", "summed over the classes", "class_brier"),
    "hand_till_auc": ClassMetric("balanced", "over all pairs of classes", "", True, "unranked"),
    "excluded_rate": ClassMetric("overall"),
    "error_rate": ClassMetric("overall"),
    **{
        f"{name}_{end}": ClassMetric("overall")
        for name in ("accuracy", "error_rate")
        for end in ("low", "high")
    },
}
OF_A_CLASS = {
    "support": ClassMetric("decided", "cases of the class", "positives"),
    **dict.fromkeys(("tp", "fp", "fn", "precision", "recall", "f1", "fnr"), ClassMetric("decided")),
    **{
        name: ClassMetric("decided", source="class_" + name)
        for name in ("tn", "specificity", "fpr", "npv")
    },
    **{
        name: ClassMetric("ranked", source="class_" + name, is_ranked=True)
        for name in ("auc", "average_precision")
    },
    **{
        f"{name}_{end}": ClassMetric("decided")
        for name in ("precision", "recall", "fnr")
        for end in ("low", "high")
    },
}
_MEANS = [
    f"{mean}_{rate}" for mean in ("macro", "weighted") for rate in ("precision", "recall", "f1")
]
OF_PREDICTIONS = ["n", "n_excluded", "accuracy", "balanced_accuracy", *_MEANS, "mcc", "kappa"]
OF_SCORES = ["macro_auc", "weighted_auc", "macro_average_precision", "log_loss", "brier"]
AVERAGES = [*_MEANS, "overall_accuracy", "all_support"]
"""What the table of classes shows below them."""


MANY_STRAYS = 5
"""So many predictions that no label has, if they also outnumber the classes, are free text."""


def takes_averages(request: Request) -> bool:
    """Whether a figure is an average over the predicted classes, in the result or below it."""
    means = [*_MEANS, "balanced_accuracy"]
    return any(
        re.sub("_(low|high)$", "", name) in means for name in request.measured + request.notes
    )


def class_metric(name: str, known: dict[str, ClassMetric], options: Options) -> ClassMetric:
    """Or an error that says what this one needs."""
    top = re.fullmatch(r"top([1-9]\d{0,3})_accuracy", name)
    if top and "accuracy" in known:
        metric = ClassMetric("top" + top[1])
    elif name in known:
        metric = known[name]
    else:
        names = [each for each in known if not each.endswith(("_low", "_high"))]
        raise OptionError(
            f"{shown(name)} is not a metric here, under --multiclass.{suggestion(name, known)} "
            f"The metrics are {', '.join(names)}{', top2_accuracy, …' * ('accuracy' in known)}."
        )
    if metric.slots not in ("overall", "decided") and not options.has_class_scores:
        raise OptionError(f"{name} needs class scores: --class-score, or a --score that is a list.")
    return metric
