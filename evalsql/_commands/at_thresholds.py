"""The commands that judge a model at given thresholds."""

from dataclasses import replace
from typing import Any

from evalsql._commands.command import Question, command
from evalsql._commands.cuts import THRESHOLD, THRESHOLDS, TOP, Cuts, cuts_of, one_cut
from evalsql._commands.display import Display
from evalsql._commands.measuring import (
    CI,
    METRIC,
    measuring,
    measuring_each_class,
    warn_of_no_interval,
    warn_of_unused,
)
from evalsql._commands.metric_names import (
    AREAS,
    AUC_INTERVAL,
    CASES,
    CLASS_AVERAGES,
    MICRO_AVERAGES,
    OF_CLASS_SCORES,
    OF_PREDICTIONS,
    OF_TAG_SCORES,
    OF_TAGS,
    RATE_INTERVALS,
    RATES,
    Catalogue,
    catalogue_for,
    metrics_in,
    once_each,
    with_ends,
    with_later_ends,
)
from evalsql._commands.options import Options
from evalsql._commands.request import Input, Output, Pipeline, Request, fetch_from_measures
from evalsql._errors import OptionError
from evalsql._metrics import OF_A_CLASS, OF_TWO_CLASSES

MAIN_RATES = "precision recall fpr f1 tp fp fn tn accuracy mcc specificity npv"
_OF_SEVERAL = Display(
    "accuracy macro_f1 macro_auc balanced_accuracy log_loss",
    "accuracy macro_precision weighted_precision mcc macro_auc",
    chart="over_time",
    takes_metric=True,
)
_OF_SETS = Display(
    "micro_f1 macro_f1 exact_match hamming_loss macro_auc micro_precision micro_recall",
    "exact_match micro_precision macro_precision weighted_precision macro_auc",
    chart="over_time",
    takes_metric=True,
)


def _picked(first: list[str], metric: list[str], ci: bool, catalogue: Catalogue) -> list[str]:
    names = metrics_in(metric)
    return once_each(first + (with_ends(names, catalogue) if ci else names))


@command(
    "scores.csv --label churned --score p --by region",
    [THRESHOLD, CI, METRIC, TOP, THRESHOLDS],
    Display(
        "auc precision recall fpr f1 tp fp fn tn average_precision ks threshold accuracy log_loss "
        "brier mcc positives specificity npv balanced_accuracy kappa",
        "auc threshold accuracy average_precision",
        chart="over_time",
        takes_metric=True,
    ),
    answers=Question.QUALITY,
)
def summary(
    options: Options,
    threshold: list[float],
    ci: bool,
    metric: list[str],
    top: list[Any],
    thresholds: Any,
) -> Request:
    """AUC, the confusion counts and every rate, in one result."""
    usual = [*CASES, *AREAS, *(AUC_INTERVAL if ci else []), "threshold", *RATES]
    usual += [*(RATE_INTERVALS if ci else []), "average_precision", "ks", "log_loss", "brier"]
    catalogue = catalogue_for(options)
    if options.multilabel:
        usual = OF_TAGS + (OF_TAG_SCORES if options.has_class_scores else [])
    elif options.multiclass:
        usual = OF_PREDICTIONS + (OF_CLASS_SCORES if options.has_class_scores else [])
        usual = usual[:3] + (["accuracy_low", "accuracy_high"] if ci else []) + usual[3:]
    usual = with_later_ends(usual, catalogue) if ci else usual
    columns = _picked(["n"], metric, ci, catalogue) if metric else usual
    cuts = one_cut("summary", options, threshold, top)
    request = measuring("measures", columns, columns, options, cuts)
    if options.multiclass:
        request.output.display = _OF_SETS if options.multilabel else _OF_SEVERAL
    warn_of_unused(request, columns, cuts)
    warn_of_no_interval(request, metrics_in(metric) if ci else [], catalogue)
    return request


@command(
    "scores.csv --threshold 0.3",
    [THRESHOLD, THRESHOLDS],
    Display(form="matrix", chart="confusion", kept="actual predicted"),
    answers=Question.DECISIONS,
)
def confusion(options: Options, threshold: list[float], thresholds: Any) -> Request:
    """The confusion matrix at a threshold."""
    if options.multilabel:
        raise OptionError("Each tag has a matrix of its own. For its four counts, use metrics.")
    cuts = one_cut("confusion", options, threshold, [])
    columns = ["actual", "predicted", "n"]
    output = Output(columns, types={"actual": "text", "predicted": "text", "n": "mass"})
    if options.multiclass:
        output.sorted_by = ["actual_class", "predicted_class"]
        output.inner_names = {"actual": "actual_class", "predicted": "predicted_class"}
        output.display = Display(
            form="class_matrix", chart="class_confusion", kept="actual predicted"
        )
        return Request(Pipeline("class_confusion"), output, Input(slots=["cells"], ranks_only=True))
    output.sorted_by = ["evalsql_place"]
    return replace(measuring("confusion", columns, ["tp"], options, cuts), output=output)


@command(
    "scores.csv --threshold 0.05:0.5:0.05 --metric precision,recall --ci",
    [THRESHOLD, CI, METRIC, TOP, THRESHOLDS],
    Display(MAIN_RATES, "tp accuracy", chart="metrics", kept="top threshold", takes_metric=True),
    answers=Question.DECISIONS,
)
def metrics(
    options: Options,
    threshold: list[float],
    ci: bool,
    metric: list[str],
    top: list[Any],
    thresholds: Any,
) -> Request:
    """Accuracy, precision, recall and their kin, at one or more thresholds."""
    cuts = cuts_of(options, threshold, top)
    if options.multiclass:
        return _of_each_class(options, ci, metric, cuts)
    usual = ["threshold", *CASES, *RATES, *(RATE_INTERVALS if ci else [])]
    usual = with_later_ends(usual, OF_TWO_CLASSES) if ci else usual
    names = _picked(["threshold", "n"], metric, ci, OF_TWO_CLASSES) if metric else usual
    request = measuring("measures", (["top"] if top else []) + names, names, options, cuts)
    if not cuts.per_row:
        _with_a_row_a_cut(request, len(top) > 0)
    request.output.types["top"] = "text"
    if "net_benefit" in names and "net_benefit_all" not in names:
        # A decision curve is read against flagging everyone.
        fetch_from_measures(request, ["net_benefit_all"])
    warn_of_unused(request, names, cuts)
    warn_of_no_interval(request, metrics_in(metric) if ci else [], OF_TWO_CLASSES)
    return request


def _with_a_row_a_cut(request: Request, at_tops: bool) -> None:
    pipeline = request.pipeline
    pipeline.has_places = True
    pipeline.values["has_cutoffs"] = True
    pipeline.plans = [
        "histogram_cases",
        "banded_cases",
        "joined_bands",
        "searched_bands",
        *pipeline.plans,
    ]
    if not at_tops:
        pipeline.stand_ins.append(("decisions", "decisions_at_each"))
    request.output.sorted_by = ["evalsql_place"]


def _of_each_class(options: Options, ci: bool, metric: list[str], cuts: Cuts) -> Request:
    usual = ["support", "tp", "fp", "fn", "tn", "precision", "recall", "f1"]
    usual = with_later_ends(usual, OF_A_CLASS) if ci else usual
    columns = _picked(["support"], metric, ci, OF_A_CLASS) if metric else usual
    request = measuring_each_class(columns, options, cuts)
    request.output.display = Display(
        "precision recall f1", form="class_table", kept="support", takes_metric=True
    )
    # The table of classes shows these below them.
    overall = MICRO_AVERAGES if options.multilabel else ["overall_accuracy"]
    fetch_from_measures(request, [*CLASS_AVERAGES, *overall, "all_support"])
    warn_of_unused(request, columns, cuts)
    warn_of_no_interval(request, metrics_in(metric) if ci else [], OF_A_CLASS)
    return request
