"""Chooses bars that suit the scores, so that neither skew nor an outlier leaves just one."""

import math

from evalsql._report.figures import Histogram, Row

_BARS = 25


def bars_for(roc: list[Row], lowest: float, highest: float) -> Histogram:
    """A histogram with rising edges chosen for these scores, and no rows yet."""
    points = [row for row in roc[1:] if math.isfinite(row["threshold"])]
    scores = [lowest, highest, *(row["threshold"] for row in points)]
    low, middle, high = sorted(_score_at(points, share, lowest) for share in (0.1, 0.5, 0.9))
    are_whole = all(score.is_integer() for score in scores)
    is_skewed = low > 0 and high > 10 * low and middle - low < (high - low) / 4
    is_log = is_skewed and not (are_whole and high <= 2 * _BARS)
    if is_log:
        inside = [score for score in scores if low * (low / high) <= score <= high * (high / low)]
    else:
        reach = 1.5 * (high - low) or math.inf
        inside = [score for score in scores if low - reach <= score <= high + reach]
    start, end = min(inside), max(inside)
    if is_log:
        span = math.log(end) - math.log(start)
        edges = [math.exp(math.log(start) + span * at / _BARS) for at in range(_BARS + 1)]
    elif are_whole and end - start <= 2 * _BARS:
        # Ratings get a bar each, centred on their value.
        edges = [start - 0.5 + at for at in range(round(end - start) + 2)]
    else:
        edges = [start + (end - start) / _BARS * at for at in range(_BARS + 1)]
    return Histogram([], edges, is_log, (start, end) != (lowest, highest))


def _score_at(points: list[Row], share: float, otherwise: float) -> float:
    """The first threshold at which the mean of TPR and FPR reaches `share`."""
    for row in points:
        rates = [rate for rate in (row["tpr"], row["fpr"]) if rate is not None]
        if sum(rates) >= share * len(rates):
            return float(row["threshold"])
    return otherwise
