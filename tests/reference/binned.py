"""Calibration and lift, bin by bin."""

import operator

import numpy as np

from tests.reference.group import over
from tests.reference.intervals import one_more, rate_interval


def _equal_bins(cases, bins, is_ahead):
    """A score's bin follows from the mass ahead of it, so ties stay together."""
    ahead = [cases.mass[is_ahead(cases.score, score)].sum() for score in cases.score]
    return [1 + int(bins * each / cases.mass.sum() + 1e-11) for each in ahead]


def _in_bins(cases, numbers):
    for number, held in cases.assign(bin=numbers).groupby("bin"):
        rate = np.average(held.label, weights=held.mass)
        yield held, {"bin": number, "n": held["size"].sum(), "observed_rate": rate}


def _observed_interval(group, held):
    added = [one_more(group.cases, label, held[held.label == label]) for label in (1, 0)]
    low, high = rate_interval(held, held.label, group.z, *added)
    return {"observed_rate_low": low, "observed_rate_high": high}


def calibration_rows(group, bins=10, quantile=False, ci=False):
    cases = group.cases.assign(score=group.sign * group.cases.score)
    edges = np.arange(bins + 1) / bins
    by_width = np.maximum(np.searchsorted(edges, cases.score), 1)
    numbers = _equal_bins(cases, bins, operator.lt) if quantile else by_width
    return [
        {
            **found,
            "score_low": held.score.min() if quantile else edges[found["bin"] - 1],
            "score_high": held.score.max() if quantile else edges[found["bin"]],
            "mean_score": np.average(held.score, weights=held.mass),
            **(_observed_interval(group, held) if ci else {}),
        }
        for held, found in _in_bins(cases, numbers)
    ]


def lift_rows(group, bins=10):
    cases = group.cases
    return [
        {
            **found,
            "threshold": group.sign * held.score.min(),
            "positives": float(held.mass[held.label == 1].sum()),
            "lift": over(found["observed_rate"], group.mass(1) / cases.mass.sum()),
            "gain": over(group.matrix(held.score.min())["tp"], group.mass(1)),
        }
        for held, found in _in_bins(cases, _equal_bins(cases, bins, operator.gt))
    ]
