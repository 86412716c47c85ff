"""Testing one model against others."""

from dataclasses import replace

from evalsql._commands.catalogue import CASES
from evalsql._commands.measuring import THRESHOLD, one_cut, with_intervals
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Question, Request, Shape, command
from evalsql._errors import OptionError

_OF_AUC = ["auc_a", "auc_b", "auc_diff", "diff_low", "diff_high"]
_OF_ACCURACY = [
    *("accuracy_a", "accuracy_b", "accuracy_diff", "diff_low", "diff_high", "only_a", "only_b")
]


@command(
    "scores.csv --score new --score old",
    [replace(THRESHOLD, help="Compare the decisions at T, and not the AUCs.", edition=2)],
    Look(
        "auc_diff accuracy_diff p_value auc_a auc_b accuracy_a accuracy_b",
        "auc_a accuracy_a only_a z",
        kept="model_a model_b",
    ),
    answers=Question.RELEASE,
)
def compare(options: Options, threshold: list[float]) -> Request:
    """Test whether one model's AUC, or accuracy, differs from another's."""
    if options.multiclass and len(options.predictions) < 2:
        raise OptionError("Under --multiclass, compare needs two or more --prediction.")
    if len(options.models) < 2:
        raise OptionError("compare needs two or more models: --score new --score old.")
    if options.scores and options.predictions and not threshold:
        raise OptionError("To compare a --score with a --prediction, give --threshold.")
    of_decisions = len(threshold) + len(options.predictions) > 0
    figures = _OF_ACCURACY if of_decisions else _OF_AUC
    request = Request(
        "compare",
        ["model_a", "model_b", *CASES, *figures, "z", "p_value"],
        Shape.PAIR,
        types={"model_a": "text", "model_b": "text", "only_a": "mass", "only_b": "mass"},
        slots=["overall"] if options.multiclass else [],
        steps=[("decisions", "paired_decisions" if of_decisions else "moved_placements")],
        plans=["joined_placements", "ranked_placements"],
        values={"model_a": options.models[0], "of_decisions": of_decisions},
        thresholds=one_cut("compare", options, threshold, []).thresholds,
        ranks_only=not of_decisions,
        doubts=[] if of_decisions else ["paired_auc", "classes_as_scores"],
    )
    return with_intervals(request, options)
