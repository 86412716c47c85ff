"""The commands that judge how a model ranks, over all thresholds."""

from dataclasses import replace

from evalsql._commands.catalogue import AREAS, AUC_INTERVAL, CASES
from evalsql._commands.measuring import CI, FOR_CURVES, Cuts, measuring_two
from evalsql._commands.option import Option
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Question, Request, command
from evalsql._errors import OptionError

_MAX_POINTS = Option(
    "max_points",
    "whole",
    "Keep at most N true points, both ends among them.",
    "N",
    low=2,
    high=10**9,
)
_MAX_FPR = Option("max_fpr", "number", "Add the partial AUC up to F.", "F", low=0, high=1)
_BINS = Option(
    "bins", "whole", "Use N bins, not a sort; adds a guaranteed auc_error.", "N", low=1, high=2**24
)


@command(
    "scores.csv --ci --time day --every week",
    [CI, _MAX_FPR, _BINS],
    Look(
        "auc positives n_excluded",
        "auc",
        chart="over_time",
        kept="partial_auc auc_error",
    ),
    answers=Question.QUALITY,
)
def auc(options: Options, ci: bool, max_fpr: float | None, bins: int | None) -> Request:
    """The area under the ROC curve."""
    if max_fpr == 0:
        raise OptionError("--max-fpr must be above 0: there is no area left of it.")
    metrics = [*CASES, *AREAS, *(AUC_INTERVAL if ci else [])]
    columns = metrics + (["partial_auc"] if max_fpr else []) + (["auc_error"] if bins else [])
    request = measuring_two("measures", columns, metrics, options, Cuts())
    return replace(
        request,
        steps=request.steps + ([("predictions", "binned_predictions")] if bins else []),
        plans=["narrowed_bins", *request.plans],
        facts=request.facts if columns == metrics else [],
        values={**request.values, "max_fpr": max_fpr, "bins": float(bins or 1)},
        score_bins=bins,
        ranks_only=True,
    )


def _curve(template: str, columns: list[str], max_points: int | None) -> Request:
    values = {"thinned": max_points is not None, "max_points": max_points}
    return Request(
        template,
        columns,
        is_ordered=True,
        plans=FOR_CURVES,
        values=values,
        guarded_at="running_counts",
    )


@command(
    "scores.csv --max-points 200 -o roc.csv",
    [_MAX_POINTS],
    Look("tpr", chart="roc", kept="threshold fpr"),
    streams=True,
    answers=Question.QUALITY,
)
def roc(options: Options, max_points: int | None) -> Request:
    """The ROC curve."""
    return _curve("roc", ["threshold", "tp", "fp", "fn", "tn", "fpr", "tpr"], max_points)


@command(
    "scores.csv --plot pr.png",
    [_MAX_POINTS],
    Look("recall", chart="pr", kept="threshold precision"),
    streams=True,
    answers=Question.QUALITY,
)
def pr(options: Options, max_points: int | None) -> Request:
    """The precision-recall curve."""
    return _curve("pr", ["threshold", "tp", "fp", "precision", "recall"], max_points)
