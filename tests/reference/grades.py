"""Agreement between classes that have an order: scikit-learn's weighted kappas."""

from itertools import product

import numpy as np
from sklearn.metrics import cohen_kappa_score, mean_absolute_error

from tests.reference.estimates import with_ends

GRADE_METRICS = ["linear_kappa", "quadratic_kappa", "mean_distance"]


def _values(actual, predicted, mass):
    """scikit-learn takes a class's place as its grade, so it is given every whole number."""
    every = np.arange(min(*actual, *predicted), max(*actual, *predicted) + 1)
    return {
        f"{kind}_kappa": cohen_kappa_score(
            actual, predicted, labels=every, weights=kind, sample_weight=mass
        )
        for kind in ("linear", "quadratic")
    } | {"mean_distance": mean_absolute_error(actual, predicted, sample_weight=mass)}


def of_grades(actual, predicted, units, steps):
    """`steps` is how far one case, and one unit, can move a metric whose range is 1."""
    found = _values(actual, predicted, units.mass) | {"estimates": {}}
    grades = np.unique([*actual, *predicted])
    cells = [(actual == a) & (predicted == p) for a, p in product(grades, grades)]
    apart, span = abs(grades[:, None] - grades), np.ptp(grades) or 1

    def distances(sums, power):
        shares = (sums / sums.sum(0)).reshape(len(grades), len(grades), *sums.shape[1:])
        by_chance = np.einsum("ap,a...,p...", apart**power, shares.sum(1), shares.sum(0))
        return np.einsum("ap,ap...", apart**power, shares), by_chance

    formulas = {
        "linear_kappa": lambda sums: 1 - np.divide(*distances(sums, 1)),
        "quadratic_kappa": lambda sums: 1 - np.divide(*distances(sums, 2)),
        "mean_distance": lambda sums: distances(sums, 1)[0],
    }
    for name in (each for each in formulas if not np.isnan(found[each])):
        lowest, highest = (0, span) if name == "mean_distance" else (-1, 1)
        found["estimates"][name] = each = units.estimate(formulas[name], cells)
        each.step, each.unit_step = (highest * step for step in steps)
        each.is_of_decisions = True
        each.unseen_variance = each.step**2 if name == "quadratic_kappa" else 0
        found |= with_ends(name, each.bounded(lowest, highest))
    return found
