"""Testing one model against others."""

from evalsql._commands.catalogue import CASES
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Request, Shape, command, need_scores
from evalsql._errors import OptionError


@command(
    "scores.csv --score new --score old",
    look=Look("model_a model_b auc_diff p_value diff_low diff_high auc_a auc_b", "auc_a z"),
)
def compare(options: Options) -> Request:
    """Test whether one model's AUC differs from another's."""
    need_scores("compare", options)
    if len(options.scores) < 2:
        raise OptionError("compare needs two or more models: --score new --score old.")
    figures = ["auc_a", "auc_b", "auc_diff", "diff_low", "diff_high", "z", "p_value"]
    return Request(
        "compare",
        ["model_a", "model_b", *CASES, *figures],
        Shape.PAIR,
        types={"model_a": "text", "model_b": "text"},
        plans=["joined_placements", "ranked_placements"],
        values={"model_a": options.models[0]},
        ranks_only=True,
        doubts=["intervals", "paired_auc"],
    )
