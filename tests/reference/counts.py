"""The table of counts, rounded in decimal arithmetic."""

from collections import Counter
from decimal import ROUND_FLOOR, Context, Decimal
from math import isfinite, isnan

EVERY_DIGIT = Context(prec=400)


def lowered(score, decimals):
    """The nearest number of so many decimals, at or below the decimal that a score prints as."""
    if decimals is None or not isfinite(score):
        return score
    step = Decimal(1).scaleb(-decimals)
    return float(Decimal(repr(score)).quantize(step, ROUND_FLOOR, EVERY_DIGIT))


def counts_rows(group, decimals=None):
    sign = group.sign if group.gives_scores else 1
    tallies = Counter()
    for case in group.given.to_dict("records"):
        has_count = not isnan(case["size"])
        label = None if isnan(case["label"]) else int(case["label"])
        has_score = has_count and not isnan(case["score"])
        score = sign * lowered(case["score"], decimals) if has_score else None
        weight = None if isnan(case["weight"]) else case["weight"]
        tallies[label, score, weight] += int(case["size"]) if has_count else 1
    order = sorted(tallies, key=lambda key: [(value is None, value) for value in key])
    return [
        {"label": label, "score": score}
        | ({"weight": weight} if group.is_weighted else {})
        | {"count": tallies[label, score, weight]}
        for label, score, weight in order
    ]
