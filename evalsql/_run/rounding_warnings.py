"""What `counts --decimals` costs of each model's AUC."""

from dataclasses import replace

from evalsql._commands.measuring import measuring_two
from evalsql._commands.options import Options
from evalsql._commands.request import Request, Warnings
from evalsql._errors import shown
from evalsql._run.evaluation import Evaluation

_TOLERATED = 0.01


def about_decimals(evaluation: Evaluation, counting: Request) -> list[str]:
    """Warn if --decimals changes an AUC much.

    The exact AUC takes a sort, so it is computed only if the new ties could hide that much.
    """
    if "decimals" not in counting.warnings.reviews:
        return []
    warnings = []
    overall = replace(evaluation.options, by=[], time=None, every=None, predictions=[])
    for name in overall.scores:
        options = replace(overall, scores=[name])
        lowered = _measuring(["auc", "auc_error"], options)
        lowered.pipeline.stand_ins.append(("predictions", "lowered_predictions"))
        lowered.pipeline.plans = []
        lowered.pipeline.values |= counting.pipeline.values
        kept, hidden = evaluation.run(lowered, options).relation.fetchall()[0]
        if (hidden or 0) <= _TOLERATED:
            continue
        ((auc,),) = evaluation.run(_measuring(["auc"], options), options).relation.fetchall()
        if abs(auc - kept) > _TOLERATED:
            warnings.append(
                f"--decimals turns the AUC of {shown(name)} from {auc:.3f} into {kept:.3f}. "
                "Keep more decimals."
            )
    return warnings


def _measuring(metrics: list[str], options: Options) -> Request:
    return replace(measuring_two(metrics, metrics, options), warnings=Warnings())
