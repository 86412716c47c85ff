"""Two models on the same cases: DeLong's test of AUC, and McNemar's of accuracy."""

import numpy as np
from scipy.stats import norm

from tests.reference.group import over
from tests.reference.intervals import clusters_of, mean_and_error
from tests.reference.ranking import wins


def _interval(group, difference, error):
    low, high = np.clip([difference - group.z * error, difference + group.z * error], -1, 1)
    return {"diff_low": low, "diff_high": high}


def _of_areas(group):
    cases = group.cases
    a, b = (wins(cases, column) for column in ("score", "rival"))
    difference, error = mean_and_error(cases, a - b)
    z = over(difference, error)
    return {
        **{"auc_a": mean_and_error(cases, a)[0], "auc_b": mean_and_error(cases, b)[0]},
        **{"auc_diff": difference, **_interval(group, difference, error), "z": z},
        "p_value": 1.0 if difference == error == 0 else 2 * norm.sf(abs(z)),
    }


def _of_decisions(group, threshold):
    cases = group.cases

    def is_right(column, gives_scores):
        return (cases[column] >= (group.sign * threshold if gives_scores else 1)) == cases.label

    a, b = is_right("score", group.gives_scores), is_right("rival", group.rival_gives_scores)
    whole, clusters = cases.mass.sum(), clusters_of(cases)
    gains = (a.astype(int) - b.astype(int)).tolist()
    lead = sum(each.copies * each.total(gains) for each in clusters)
    difference = over(lead, sum(each.copies * each.weight for each in clusters))
    squares = sum(each.copies * each.total(gains) ** 2 for each in clusters)
    spread = sum(e.copies * (e.total(gains) - e.weight * difference) ** 2 for e in clusters)
    z = over(lead, squares**0.5)
    return {
        "accuracy_a": over(cases.mass[a].sum(), whole),
        "accuracy_b": over(cases.mass[b].sum(), whole),
        "accuracy_diff": float(difference),
        **_interval(group, float(difference), over(spread**0.5, whole)),
        **{"only_a": cases.mass[a & ~b].sum(), "only_b": cases.mass[b & ~a].sum(), "z": z},
        "p_value": 1.0 if whole and not squares else 2 * norm.sf(abs(z)),
    }


def compare_rows(group, threshold=None):
    if threshold is None and group.gives_scores:
        return [group.counts | _of_areas(group)]
    return [group.counts | _of_decisions(group, threshold)]
