"""Uncertainty, cluster by cluster, in exact fractions where a variance may be 0."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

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


def rate_interval(cases, hits, z):
    """Wilson's, at the effective size, for the share of these cases that are hits."""
    if cases.empty:
        return np.nan, np.nan
    clusters, hits = clusters_of(cases), [int(hit) for hit in hits]
    whole = sum(each.copies * each.weight for each in clusters)
    share = sum(each.copies * each.total(hits) for each in clusters) / whole
    spread = sum(each.copies * (each.total(hits) - share * each.weight) ** 2 for each in clusters)
    if spread:
        size = share * (1 - share) * whole**2 / spread
    else:
        size = whole**2 / sum(each.copies * each.weight**2 for each in clusters)
    pull = z**2 / float(size)
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return (share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)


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
