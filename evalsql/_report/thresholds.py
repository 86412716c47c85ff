"""Where a model's scores are cut, in no more digits than it takes to flag the same cases."""

import math
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from evalsql._commands.cuts import DEFAULT_THRESHOLD
from evalsql._commands.options import Options
from evalsql._output.view import visible
from evalsql._report.figures import Model
from evalsql._report.runner import Runner, rows_of

_FEWEST_DIGITS = 3
_READABLE_DIGITS = 6


def model_of(runner: Runner, options: Options, given: list[float]) -> Model:
    """A `Model` with its name and its threshold, and no figures yet."""
    name = options.models[0]
    model = Model("class scores" if name == options.class_score == "*" else visible(name), {})
    if options.multilabel and given:
        model.threshold = given[0]
    if options.multiclass or not options.scores:
        return model
    model.has_scores = True
    if options.thresholds is None:
        model.is_youden = not given and bool(runner.evaluation.profile.improper_score(options))
        usual = _youden(runner, options) if model.is_youden else DEFAULT_THRESHOLD
        model.threshold = given[0] if given else usual
    return model


def _youden(runner: Runner, options: Options) -> float:
    """Youden's threshold in few digits, or one beyond every score if flagging nobody is best."""
    plain = replace(options, cluster=None)
    answer = runner.run("Youden's threshold", "threshold", plain, maximize="youden")
    found: float | None = rows_of(answer.relation)[0]["threshold"]
    if found is None:
        lowest, highest = runner.evaluation.profile.finite_range(options.scores[0])
        return math.floor(lowest) - 1.0 if options.lower_is_positive else math.ceil(highest) + 1.0
    shorter = _roundings(found, options)
    if not shorter:
        return found
    title = "Youden's threshold in fewer digits"
    answer = runner.run(title, "metrics", plain, threshold=[*shorter, found], metric="tp,fp")
    flagged = {row["threshold"]: row["tp"] + row["fp"] for row in rows_of(answer.relation)}
    alike = (each for each in shorter if math.isclose(flagged[each], flagged[found], rel_tol=1e-12))
    return next(alike, found)


def shortened(score: float, next_score: float | None, options: Options) -> float:
    """A threshold with few digits that flags this score, and not the next one."""
    for each in _roundings(score, options):
        if next_score is None or (
            each < next_score if options.lower_is_positive else each > next_score
        ):
            return each
    return score


def _roundings(score: float, options: Options) -> list[float]:
    """The roundings of a score that still flag it, shortest first. Empty if it is short."""
    exact = Decimal(repr(score)).normalize()
    digits = len(exact.as_tuple().digits)
    if digits <= _READABLE_DIGITS:
        return []
    rounding = ROUND_CEILING if options.lower_is_positive else ROUND_FLOOR
    return [float(Context(kept, rounding).plus(exact)) for kept in range(_FEWEST_DIGITS, digits)]
