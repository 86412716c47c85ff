"""Uncertainty, cluster by cluster, in exact fractions where a variance may be 0."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from tests.reference.group import exact, over


@dataclass
class Cluster:
    copies: int
    """A row with a count and no cluster is that many clusters, all alike."""
    weights: dict
    """Of each member, by its position among the cases."""

    @property
    def weight(self):
        return sum(self.weights.values())

    def total(self, values):
        return sum(weight * values[at] for at, weight in self.weights.items())


def clusters_of(cases):
    alone, named = [], {}
    for at, (name, size, weight) in enumerate(
        zip(cases.cluster, cases["size"], cases.weight, strict=True)
    ):
        if pd.isna(name):
            alone.append(Cluster(size, {at: exact(weight)}))
        else:
            named.setdefault(name, Cluster(1, {})).weights[at] = size * exact(weight)
    return [*alone, *named.values()]


FEW_CLUSTERS = 30


def count_of(clusters):
    return sum(each.copies for each in clusters)


def are_few(cases, count):
    return cases.attrs.get("clustered") and 2 <= count < FEW_CLUSTERS


def as_normal(t, freedom):
    """The normal deviate that has about the tail of Student's t, after Wallace (1959)."""
    return (8 * freedom + 1) / (8 * freedom + 3) * (freedom * np.log1p(t**2 / freedom)) ** 0.5


@cache
def student(count, z):
    return brentq(lambda t: as_normal(t, count - 1) - z, 0, 1e9, xtol=1e-14)


def critical(cases, count, z):
    return student(count, z) if are_few(cases, count) else z


def wilson(share, size, z):
    share, pull = float(share), z**2 / float(size)
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return (share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)


def widened(share, size, z, moves):
    """Wilson's, reaching as far as it would from the least and greatest of some other shares."""
    low, high = wilson(share, size, z)

    def after(moved):
        variance = share * (1 - share) / size + (moved - share) ** 2
        return wilson(moved, moved * (1 - moved) / variance, z)

    if (least := min(moves, default=share)) < share - 1e-13:
        low = min(low, after(least)[0])
    if (greatest := max(moves, default=share)) > share + 1e-13:
        high = max(high, after(greatest)[1])
    return low, high


def one_more(cases, label, held):
    """The weight of the case that a cell which holds these cases is allowed for."""
    of_class = cases[cases.label == label]
    if cases.weight.nunique() < 2 or held["size"].sum() >= 5 or of_class.empty:
        return 0
    return of_class.mass.sum() / of_class["size"].sum()


def rate_interval(cases, hits, z, more_hits=0, more_misses=0):
    """Wilson's, at the effective size, for the share of these cases that are hits."""
    if cases.empty:
        return np.nan, np.nan
    clusters, hits = clusters_of(cases), [int(hit) for hit in hits]
    whole, count = sum(each.copies * each.weight for each in clusters), count_of(clusters)
    share = sum(each.copies * each.total(hits) for each in clusters) / whole
    spread = sum(each.copies * (each.total(hits) - share * each.weight) ** 2 for each in clusters)
    size = least = whole**2 / sum(each.copies * each.weight**2 for each in clusters)
    if spread:
        size = share * (1 - share) * whole**2 / spread
        if are_few(cases, count):
            corrected = size * (z / critical(cases, count, z)) ** 2 * (count - 1) / count
            size = min(size, max(corrected, least))
    held = share * whole
    moves = [held / (whole + more_misses), (held + more_hits) / (whole + more_hits)]
    return widened(share, size, z, moves)


def fewest_clusters(cases):
    """Of those that hold a positive, and those that hold a negative."""
    return min(count_of(clusters_of(cases[cases.label == label])) for label in (1, 0))


def class_sizes(cases, error):
    """How many cases each class counts as."""
    for label in (1, 0):
        own = cases[cases.label == label]
        clusters = clusters_of(own)
        if cases.attrs.get("clustered") and error > 0:
            yield float(own["size"].sum())
        else:
            yield float(own.mass.sum()) ** 2 / float(sum(e.copies * e.weight**2 for e in clusters))


def area_interval(cases, auc, error, z):
    """DeLong's on ordinary data. Otherwise Wilson's, with Newcombe's (2006) variance as a floor."""
    if np.isnan(error):
        return np.nan, np.nan
    margin = critical(cases, fewest_clusters(cases), z) * error
    pos, neg = class_sizes(cases, error)
    size = auc * (1 - auc) * (z / margin) ** 2 if error else np.inf
    if error and min(pos, neg) > 29.5 and size * min(auc, 1 - auc) >= 15:
        return np.clip([auc - margin, auc + margin], 0, 1)
    half = (pos + neg) / 2 - 1
    floor = (1 + half * (1 - auc) / (2 - auc) + half * auc / (1 + auc)) / (pos * neg)
    return wilson(np.clip(auc, 0, 1), min(size, 1 / floor), z)


def mean_and_error(cases, pairs):
    """Of a value for each positive and negative, after Obuchowski (1997)."""
    is_positive, mass = cases.label.to_numpy() == 1, cases.mass.to_numpy(float)
    pos, neg = mass[is_positive], mass[~is_positive]
    if not (len(pos) and len(neg)):
        return np.nan, np.nan
    placements = np.empty(len(cases))
    placements[is_positive] = np.average(pairs, 1, neg)
    placements[~is_positive] = np.average(pairs, 0, pos)
    mean = np.average(placements[is_positive], weights=pos)
    clusters = clusters_of(cases)
    copies = np.array([each.copies for each in clusters], float)

    def totals(values):
        return np.array([each.total(values.tolist()) for each in clusters], float)

    def correction(holding):
        count = copies[totals(holding) > 0].sum()
        return over(count, count - 1)

    a = totals((placements - mean) * is_positive) / pos.sum()
    b = totals((placements - mean) * ~is_positive) / neg.sum()
    variance = (
        correction(is_positive) * (copies * a * a).sum()
        + correction(~is_positive) * (copies * b * b).sum()
        + 2 * correction(np.ones(len(cases))) * (copies * a * b).sum()
    )
    return mean, abs(round(variance, 28)) ** 0.5
