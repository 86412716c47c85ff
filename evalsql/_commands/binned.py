"""The commands that cut the scores into bins."""

from evalsql._commands.catalogue import FOR_CURVES
from evalsql._commands.option import Option
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Request, command, need_scores

BINS = Option("bins", "whole", "How many bins.", "N", default=10, low=1, high=10_000)
_QUANTILE = Option("quantile", "switch", "Bins of equal size, not width.", default=False)


@command(
    "scores.csv --bins 20 --quantile",
    [BINS, _QUANTILE],
    Look("bin n mean_score observed_rate", chart="calibration"),
)
def calibration(options: Options, bins: int, quantile: bool) -> Request:
    """Predicted probabilities beside observed rates."""
    need_scores("calibration", options)
    return Request(
        "calibration",
        ["bin", "score_low", "score_high", "n", "mean_score", "observed_rate"],
        is_ordered=True,
        types={"bin": "whole"},
        steps=[("score_bins", "quantile_bins")] if quantile else [],
        plans=FOR_CURVES,
        values={"bins": float(bins)},
        has_direction=False,
        needs_probabilities=not quantile,
    )


@command("scores.csv --bins 20", [BINS], Look("bin lift gain threshold", chart="lift"))
def lift(options: Options, bins: int) -> Request:
    """Lift and cumulative gain, from the highest scores down."""
    need_scores("lift", options)
    return Request(
        "lift",
        ["bin", "threshold", "n", "positives", "observed_rate", "lift", "gain"],
        is_ordered=True,
        types={"bin": "whole"},
        plans=FOR_CURVES,
        values={"bins": float(bins)},
    )
