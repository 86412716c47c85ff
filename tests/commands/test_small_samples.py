"""Intervals and tests on few cases, few clusters, few disagreements and few errors."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, hypergeom, norm, t

from evalsql import Predictions
from tests.reference.intervals import wilson
from tests.support import assert_same, close, row, rows

Z = norm.ppf(0.975)
SAMPLES = 1000


def covered(found, name, truth):
    found = pd.DataFrame(found).dropna(subset=[f"{name}_low"])
    assert len(found) > 0.95 * SAMPLES
    return ((found[f"{name}_low"] <= truth) & (truth <= found[f"{name}_high"])).mean()


def test_three_cases_of_each_class_prove_no_high_auc():
    data = pd.DataFrame({"label": [1, 1, 1, 0, 0, 0], "score": [6, 5, 4, 3, 2, 1]})
    # At an AUC of 1, Newcombe's size is 3 * 3 / (1 + 2 * 1/2).
    expected = {"auc": 1.0, "auc_se": 0.0, "auc_low": 4.5 / (4.5 + Z**2), "auc_high": 1.0}
    assert_same(rows(data, "auc", {"ci": True}), [expected])
    assert not Predictions(data).check("auc_low >= 0.9").run().passed


@pytest.mark.parametrize(("auc", "positives"), [(0.85, 8), (0.95, 10), (0.99, 30)])
def test_the_auc_interval_holds_with_few_positives(auc, positives):
    label = np.tile(np.arange(positives + 60) < positives, SAMPLES).astype(int)
    score = np.random.default_rng(1).normal(label * 2**0.5 * norm.ppf(auc))
    sample = np.arange(len(label)) // (positives + 60)
    data = pd.DataFrame({"label": label, "score": score, "sample": sample})
    assert covered(rows(data, "auc", {"ci": True}, by="sample"), "auc", auc) > 0.93


@pytest.mark.parametrize(
    ("clusters", "within"), [(3, 0.05), (6, 0.003), (15, 0.0002), (29, 0.0001)]
)
def test_few_clusters_get_students_t(clusters, within):
    """Each cluster has 100 cases, and one model alone is right in `wins` of them."""
    wins = 20 + np.arange(clusters) % 3
    data = pd.DataFrame(
        {"k": np.tile(range(clusters), 2), "cases": [*wins, *(100 - wins)], "label": 1, "a": 1}
    ).assign(b=np.repeat([0, 1], clusters))
    got = row(data, "compare", prediction=["a", "b"], count="cases", cluster="k")
    margin = t.ppf(0.975, clusters - 1) * (wins / 100).std(ddof=1) / clusters**0.5
    assert 1 <= (got["diff_high"] - wins.mean() / 100) / margin <= 1 + within


def test_one_cluster_gives_a_difference_no_interval():
    data = pd.DataFrame({"label": 1, "a": 1, "b": [0, 1] * 20, "k": "only"})
    assert row(data, "compare", prediction=["a", "b"], cluster="k")["diff_low"] is None


def test_intervals_hold_with_six_clusters():
    random, place = np.random.default_rng(2), np.arange(SAMPLES * 6 * 40) // 40
    label = (random.random(len(place)) < 0.4).astype(int)
    shared = random.normal(size=(SAMPLES * 6, 2))[place, label]
    score = label + 0.5 * shared + 0.75**0.5 * random.normal(size=len(place))
    data = pd.DataFrame({"label": label, "score": score, "sample": place // 6, "k": place % 6})
    asked = {"threshold": 0.5, "ci": True, "metric": "auc,recall"}
    found = rows(data, "summary", asked, by="sample", cluster="k")
    assert covered(found, "auc", norm.cdf(0.5**0.5)) > 0.92
    assert covered(found, "recall", norm.cdf(0.5)) > 0.92


@pytest.mark.parametrize(
    ("only_a", "only_b", "n"), [(0, 0, 40), (4, 0, 40), (6, 3, 20), (12, 0, 12)]
)
def test_few_disagreements_get_bonett_and_prices_interval(only_a, only_b, n):
    cases = [only_a, only_b, n - only_a - only_b]
    data = pd.DataFrame({"label": 1, "a": [1, 0, 1], "b": [0, 1, 1], "cases": cases})
    a, b = (only_a + 1) / (n + 2), (only_b + 1) / (n + 2)
    margin = Z * math.sqrt((a + b - (a - b) ** 2) / (n + 2))
    expected = {"diff_low": a - b - margin, "diff_high": min(a - b + margin, 1.0)}
    assert_same(rows(data, "compare", prediction=["a", "b"], count="cases"), [expected])


@pytest.mark.parametrize("wins", range(1, 10))
def test_a_few_wins_are_significant_only_where_the_exact_test_says_so(wins):
    data = pd.DataFrame({"label": 1, "a": 1, "b": np.arange(50) >= wins})
    got = row(data, "compare", prediction=["a", "b"])
    assert (got["p_value"] < 0.05) == (binomtest(wins, wins).pvalue < 0.05)


def test_two_perfect_models_on_six_cases_are_not_shown_to_be_equal():
    data = pd.DataFrame({"label": [1, 1, 1, 0, 0, 0], "a": [6, 5, 4, 3, 2, 1]}).eval("b = a * a")
    got = row(data, "compare", score=["a", "b"])
    assert (got["diff_low"], got["p_value"]) == close((-Z * 2**0.5 / 5, 1))


def test_no_false_alarm_among_sampled_negatives_proves_no_precision():
    data = pd.DataFrame({"label": [1] * 8 + [0] * 30, "score": [0.9] * 8 + [0.1] * 30})
    got = row(data.assign(w=100 - 99 * data.label), "metrics", {"ci": True}, weight="w")
    # One false alarm would weigh 100.
    moved = 8 / 108
    assert got["precision_low"] == close(wilson(moved, moved / (1 - moved), Z)[0])
    equal = row(data.assign(w=100), "metrics", {"ci": True}, weight="w")
    assert equal["precision_low"] == close(binomtest(8, 8).proportion_ci(method="wilson").low)


@pytest.mark.parametrize("errors", [3, 4, 6])
def test_a_slice_with_few_errors_has_about_the_exact_p_value(errors):
    """Of 2,000 cases 20 are wrong, and 50 are in the slice. Two slices are tried."""
    cases = [errors, 50 - errors, 20 - errors, 1930 + errors]
    data = pd.DataFrame({"label": 1, "said": [0, 1, 0, 1], "g": list("aabb"), "cases": cases})
    got = row(data, "slices", {"across": "g"}, prediction="said", count="cases")
    at_least, above = (2 * hypergeom.sf(each, 2000, 20, 50) for each in (errors - 1, errors))
    assert above < got["p_value"] < 10 * at_least
