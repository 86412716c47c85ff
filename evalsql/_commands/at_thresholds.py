"""The commands that judge a model at given thresholds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evalsql._commands.catalogue import (
    AREAS,
    AUC_INTERVAL,
    CASES,
    COLUMNS,
    RATE_INTERVALS,
    RATES,
    metrics_in,
    once_each,
    with_ends,
)
from evalsql._commands.class_catalogue import (
    AVERAGES,
    OF_A_CLASS,
    OF_PREDICTIONS,
    OF_SCORES,
    OVER_CLASSES,
)
from evalsql._commands.measuring import (
    CI,
    METRIC,
    THRESHOLD,
    TOP,
    Cuts,
    cuts_of,
    measuring,
    measuring_classes,
    one_cut,
    unused,
)
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Question, Request, command

MAIN_RATES = "precision recall fpr f1 tp fp fn tn accuracy mcc specificity npv"
_OF_SEVERAL = Look(
    "accuracy macro_f1 macro_auc balanced_accuracy log_loss",
    "accuracy macro_precision weighted_precision mcc macro_auc",
    chart="over_time",
    takes_metric=True,
)


def _picked(first: list[str], metric: list[str], ci: bool, known: Mapping[str, Any]) -> list[str]:
    names = metrics_in(metric)
    return once_each(first + (with_ends(names, known) if ci else names))


@command(
    "scores.csv --label churned --score p --by region",
    [THRESHOLD, CI, METRIC, TOP],
    Look(
        "auc precision recall fpr f1 tp fp fn tn average_precision ks threshold accuracy log_loss "
        "brier mcc positives specificity npv balanced_accuracy kappa",
        "auc threshold accuracy average_precision",
        chart="over_time",
        takes_metric=True,
    ),
    answers=Question.QUALITY,
)
def summary(
    options: Options, threshold: list[float], ci: bool, metric: list[str], top: list[Any]
) -> Request:
    """AUC, the confusion counts and every rate, in one result."""
    usual = [*CASES, *AREAS, *(AUC_INTERVAL if ci else []), "threshold", *RATES]
    usual += [*(RATE_INTERVALS if ci else []), "average_precision", "ks", "log_loss", "brier"]
    if options.multiclass:
        usual = OF_PREDICTIONS + (OF_SCORES if options.has_class_scores else [])
        usual = with_ends(usual, OVER_CLASSES) if ci else usual
    known = OVER_CLASSES if options.multiclass else COLUMNS
    columns = _picked(["n"], metric, ci, known) if metric else usual
    cuts = one_cut("summary", options, threshold, top)
    request = measuring("measures", columns, columns, options, cuts)
    return replace(
        request,
        look=_OF_SEVERAL if options.multiclass else None,
        remarks=request.remarks + unused(columns, cuts, ci),
    )


@command(
    "scores.csv --threshold 0.3",
    [THRESHOLD],
    Look(form="matrix", chart="confusion", kept="actual predicted"),
    answers=Question.DECISIONS,
)
def confusion(options: Options, threshold: list[float]) -> Request:
    """The confusion matrix at a threshold."""
    cuts = one_cut("confusion", options, threshold, [])
    columns, types = (
        ["actual", "predicted", "n"],
        {"actual": "text", "predicted": "text", "n": "mass"},
    )
    if options.multiclass:
        look = Look(form="class_matrix", chart="class_confusion", kept="actual predicted")
        return Request(
            "class_confusion",
            columns,
            types=types,
            slots=["cells"],
            sorted_by=["actual_class", "predicted_class"],
            sources={"actual": "actual_class", "predicted": "predicted_class"},
            look=look,
            ranks_only=True,
        )
    request = measuring("confusion", columns, ["tp"], options, cuts)
    return replace(request, is_ordered=True, types=types)


@command(
    "scores.csv --threshold 0.05:0.5:0.05 --metric precision,recall --ci",
    [THRESHOLD, CI, METRIC, TOP],
    Look(MAIN_RATES, "tp accuracy", chart="metrics", kept="top threshold", takes_metric=True),
    answers=Question.DECISIONS,
)
def metrics(
    options: Options, threshold: list[float], ci: bool, metric: list[str], top: list[Any]
) -> Request:
    """Accuracy, precision, recall and their kin, at one or more thresholds."""
    cuts = cuts_of(options, threshold, top)
    if options.multiclass:
        return _of_each_class(options, ci, metric)
    usual = ["threshold", *CASES, *RATES, *(RATE_INTERVALS if ci else [])]
    names = _picked(["threshold", "n"], metric, ci, COLUMNS) if metric else usual
    request = measuring("measures", (["top"] if top else []) + names, names, options, cuts)
    lacks_reference = "net_benefit" in names and "net_benefit_all" not in names
    at_each = [] if top else [("decisions", "decisions_at_each")]
    return replace(
        request,
        is_ordered=True,
        has_places=True,
        types={**request.types, "top": "text"},
        steps=request.steps + at_each,
        plans=["histogram_cases", "banded_cases", "joined_bands", "searched_bands", *request.plans],
        values={**request.values, "has_cutoffs": True},
        # A decision curve is read against flagging everyone.
        notes=request.notes + (["net_benefit_all"] if lacks_reference else []),
        remarks=request.remarks + unused(names, cuts, ci),
    )


def _of_each_class(options: Options, ci: bool, metric: list[str]) -> Request:
    usual = ["support", "tp", "fp", "fn", "tn", "precision", "recall", "f1"]
    usual += ["precision_low", "precision_high", "recall_low", "recall_high"] if ci else []
    columns = _picked(["support"], metric, ci, OF_A_CLASS) if metric else usual
    request = measuring_classes("measures", columns, columns, options, OF_A_CLASS)
    return replace(
        request,
        look=Look("precision recall f1", form="class_table", kept="support", takes_metric=True),
        notes=request.notes + AVERAGES,
        remarks=unused(columns, Cuts(), ci),
    )
