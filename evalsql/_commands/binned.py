"""The commands that cut the scores into bins."""

from dataclasses import replace

from evalsql._commands.measuring import CI, FOR_CURVES, with_intervals
from evalsql._commands.option import Option
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Question, Request, command, need_scores

BINS = Option("bins", "whole", "How many bins.", "N", default=10, low=1, high=10_000)
_QUANTILE = Option("quantile", "switch", "Bins of equal size, not width.", default=False)


@command(
    "scores.csv --bins 20 --quantile",
    [BINS, _QUANTILE, replace(CI, edition=2)],
    Look(
        "observed_rate",
        kept="bin mean_score",
        chart="calibration",
    ),
    answers=Question.SCORES,
)
def calibration(options: Options, bins: int, quantile: bool, ci: bool) -> Request:
    """Predicted probabilities beside observed rates."""
    need_scores("calibration", options)
    columns = ["bin", "score_low", "score_high", "n", "mean_score", "observed_rate"]
    request = Request(
        "calibration",
        columns + (["observed_rate_low", "observed_rate_high"] if ci else []),
        is_ordered=True,
        has_places=True,
        types={"bin": "whole"},
        steps=[("decisions", "quantile_bins" if quantile else "score_bins")],
        plans=FOR_CURVES,
        values={"bins": float(bins), "quantile": quantile},
        has_direction=False,
        needs_probabilities=not quantile,
    )
    return with_intervals(request, options) if ci else request


@command(
    "scores.csv --bins 20",
    [BINS],
    Look("lift gain threshold", chart="lift", kept="bin"),
    answers=Question.SCORES,
)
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
        guarded_at="running_counts",
    )
