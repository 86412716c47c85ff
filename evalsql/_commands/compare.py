"""Testing one model against others."""

from dataclasses import replace

from evalsql._commands.command import Question, command
from evalsql._commands.cuts import THRESHOLD, one_cut
from evalsql._commands.display import Display
from evalsql._commands.measuring import (
    with_intervals,
)
from evalsql._commands.metric_names import (
    CASES,
)
from evalsql._commands.options import Options
from evalsql._commands.request import (
    Input,
    Output,
    Pipeline,
    Request,
    Warnings,
)
from evalsql._errors import OptionError

_OF_AUC = ["auc_a", "auc_b", "auc_diff", "diff_low", "diff_high"]
_OF_ACCURACY = [
    *("accuracy_a", "accuracy_b", "accuracy_diff", "diff_low", "diff_high", "only_a", "only_b")
]


@command(
    "scores.csv --score new --score old",
    [replace(THRESHOLD, help="Compare the decisions at T, and not the AUCs.")],
    Display(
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
        raise OptionError("compare needs two or more models: `--score new --score old`.")
    if options.scores and options.predictions and not threshold:
        raise OptionError("To compare a --score with a --prediction, give --threshold.")
    of_decisions = len(threshold) + len(options.predictions) > 0
    figures = _OF_ACCURACY if of_decisions else _OF_AUC
    request = Request(
        Pipeline(
            "compare",
            [("decisions", "paired_decisions" if of_decisions else "moved_placements")],
            plans=["joined_placements", "ranked_placements"],
            values={"model_a": options.models[0], "of_decisions": of_decisions},
            thresholds=one_cut("compare", options, threshold, []).thresholds,
        ),
        Output(
            ["model_a", "model_b", *CASES, *figures, "z", "p_value"],
            types={"model_a": "text", "model_b": "text", "only_a": "mass", "only_b": "mass"},
        ),
        Input(
            is_paired=True,
            slots=["overall"] if options.multiclass else [],
            ranks_only=not of_decisions,
        ),
        Warnings(reviews=[] if of_decisions else ["paired_auc", "classes_as_scores"]),
    )
    return with_intervals(request, options)
