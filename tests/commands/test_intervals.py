"""An interval for every metric, its paired test, and its gap to a baseline."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from evalsql import OptionError, Predictions
from tests import reference
from tests.support import (
    FITTED,
    WITH_INTERVALS,
    assert_same,
    close,
    name_of,
    query_for,
    row,
    rows,
    synthetic,
)

Z = norm.ppf(0.975)
TWO = ["score", "rival"]
EVERY = [*WITH_INTERVALS, *FITTED, "lr_positive", "lr_negative", "net_benefit"]
EVERY += ["mean_score", "oe_ratio"]
OVER_CLASSES = "accuracy,balanced_accuracy,macro_precision,macro_f1,weighted_f1,mcc,kappa"
ANSWERS = {"multiclass": True, "label": "rating", "prediction": ["said", "other"]}
BASELINE = {"baseline": "weight > 1.5"}
UNCERTAIN = [
    ("summary", {"ci": True, "metric": EVERY}, {}),
    ("summary", {"ci": True, "metric": "precision,recall,f1,mcc", "top": "30%"}, {}),
    ("compare", {"metric": EVERY}, {"score": TWO}),
    ("gaps", {"metric": EVERY, **BASELINE}, {}),
    ("summary", {"ci": True}, ANSWERS),
    ("metrics", {"ci": True}, ANSWERS),
    ("compare", {"metric": OVER_CLASSES}, ANSWERS),
    ("gaps", {"metric": OVER_CLASSES, **BASELINE}, ANSWERS),
]
uncertain = pytest.mark.parametrize(("command", "arguments", "options"), UNCERTAIN, ids=name_of)


def sampled(seed):
    data, random = synthetic(seed), np.random.default_rng(seed)
    for name, skill in (("said", 0.6), ("other", 0.4)):
        guesses = random.integers(1, 4, len(data))
        data[name] = data.rating.where(random.random(len(data)) < skill, guesses)
    return data.assign(customer=random.integers(0, 40, len(data)), few=data.index % 9)


def matrix(tp, fp, fn, tn):
    cells = {"label": [1, 0, 1, 0], "score": [0.8, 0.8, 0.2, 0.2], "cases": [tp, fp, fn, tn]}
    return pd.DataFrame(cells)


def ends(found, name):
    return [found[f"{name}_low"], found[f"{name}_high"]]


def interval(data, name, **options):
    return ends(row(data, "summary", {"ci": True, "metric": name}, **options), name)


def wilson(hits, size):
    return list(binomtest(hits, size).proportion_ci(method="wilson"))


def test_likelihood_ratios_are_those_of_epir():
    # The example of epi.tests, from Scott and others (2008).
    table = matrix(670, 202, 74, 640)
    assert interval(table, "lr_positive", count="cases") == pytest.approx([3.32, 4.24], abs=0.005)
    assert interval(table, "lr_negative", count="cases") == pytest.approx([0.11, 0.16], abs=0.005)


def test_net_benefit_is_a_mean_of_gains_and_harms():
    # At a threshold of a half, a true positive gains 1 and a false one loses 1.
    mean, mean_square = (30 - 10) / 100, (30 + 10) / 100
    margin = Z * ((mean_square - mean**2) / 100) ** 0.5
    got = interval(matrix(30, 10, 20, 40), "net_benefit", count="cases")
    assert got == close([mean - margin, mean + margin])


def test_balanced_accuracy_squares_and_adds_the_reach_of_its_two_rates():
    reach = np.hypot(np.array(wilson(30, 50)) - 0.6, np.array(wilson(40, 50)) - 0.8) / 2
    got = interval(matrix(30, 10, 20, 40), "balanced_accuracy", count="cases")
    assert got == close([0.7 - reach[0], 0.7 + reach[1]])


def test_kappa_has_the_published_standard_error_in_a_large_sample():
    # Fleiss, Cohen and Everitt (1969). With even margins the variance is (1 - kappa^2) / n.
    low, high = interval(matrix(40_000, 10_000, 10_000, 40_000), "kappa", count="cases")
    assert (high - low) / 2 / Z == pytest.approx(((1 - 0.6**2) / 100_000) ** 0.5, rel=1e-4)


def test_the_calibration_slope_has_the_sandwich_interval():
    data = synthetic(2, 400)
    design = np.column_stack([np.ones(len(data)), logit(data.score)])
    model = LogisticRegression(C=1e15, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    fitted = model.fit(design, data.label).predict_proba(design)[:, 1]
    bread = np.linalg.inv(design.T * (fitted * (1 - fitted)) @ design)
    meat = design.T * (data.label.to_numpy() - fitted) ** 2 @ design
    expected = norm.interval(0.95, model.coef_[0, 1], (bread @ meat @ bread)[1, 1] ** 0.5)
    assert interval(data, "calibration_slope") == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "design",
    [{}, {"weight": "weight"}, {"cluster": "customer", "count": "cases"}, {"cluster": "few"}],
    ids=name_of,
)
@uncertain
def test_every_interval_is_the_reference_one(command, arguments, options, design):
    data, options = sampled(4), options | design
    expected = reference.expected_rows(data.to_dict("records"), command, arguments, options)
    assert_same(rows(data, command, arguments, **options), expected)


@uncertain
def test_a_count_is_that_many_rows(command, arguments, options):
    data = sampled(1)
    expected = rows(data.loc[data.index.repeat(data.cases)], command, arguments, **options)
    assert_same(rows(data, command, arguments, count="cases", **options), expected)


@uncertain
def test_the_scale_of_weights_changes_no_interval(command, arguments, options):
    data = sampled(2)
    expected, got = (
        [
            {name: value for name, value in each.items() if name.endswith(("_low", "_high"))}
            for each in rows(scaled, command, arguments, weight="scaled", **options)
        ]
        for scaled in (data.assign(scaled=data.weight * scale) for scale in (1, 1e-6))
    )
    assert_same(got, expected)


def test_new_ends_follow_the_released_columns_in_the_order_of_their_metrics():
    got = [name for name in row(synthetic(1), "summary", {"ci": True}) if name.endswith("_low")]
    assert [name.removesuffix("_low") for name in got] == [
        *("auc", "accuracy", "precision", "recall", "specificity", "npv", "error_rate", "fpr"),
        *("fnr", "f1", "balanced_accuracy", "mcc", "kappa", "average_precision", "log_loss"),
        "brier",
    ]


@pytest.mark.parametrize("name", ["f1", "balanced_accuracy", "mcc", "kappa", "average_precision"])
def test_a_perfect_model_is_in_doubt_until_it_has_many_cases(name):
    few, many = (interval(matrix(n, 0, 0, n), name, count="cases") for n in (10, 1000))
    assert few[0] < 0.9 < 0.99 < many[0] < 1
    assert [few[1], many[1]] == close([1, 1])


def test_a_model_that_is_never_right_may_yet_be():
    low, high = interval(matrix(0, 5, 5, 90), "f1", count="cases")
    assert low == close(0)
    assert high > 0.3


def test_scores_of_0_and_1_that_are_all_right_bound_the_brier_score_as_a_rate():
    data = pd.DataFrame({"label": [0, 1] * 10, "score": [0.0, 1.0] * 10})
    assert interval(data, "brier") == close(wilson(0, 20))


@pytest.mark.parametrize(
    ("cells", "name"),
    [((10, 0, 5, 20), "lr_positive"), ((10, 5, 0, 20), "lr_negative"), ((0, 0, 5, 9), "mcc")],
)
def test_what_cannot_be_bounded_has_no_ends(cells, name):
    assert interval(matrix(*cells), name, count="cases") == [None, None]


def test_an_end_too_large_for_a_number_is_null():
    assert interval(synthetic(2), "oe_ratio", cluster="label", level=0.9999) == [None, None]


def test_rates_at_the_top_are_those_at_its_threshold():
    data, asked = synthetic(2), {"ci": True, "metric": "precision,recall,fpr,f1,mcc,lr_positive"}
    threshold = data.score.nlargest(25).min()
    expected = rows(data, "summary", asked | {"threshold": threshold})
    assert_same(rows(data, "summary", asked | {"top": 25}), expected)


def test_a_tie_at_the_top_counts_in_part():
    # Half of the 40 cases that tie: 15 of the 50 positives, and 5 negatives.
    asked = {"ci": True, "metric": "precision,recall", "top": 20}
    got = row(matrix(30, 10, 20, 40), "summary", asked, count="cases")
    assert ends(got, "precision") + ends(got, "recall") == close(wilson(15, 20) + wilson(15, 50))


@pytest.mark.parametrize(("command", "arguments"), [("summary", {"ci": True}), ("gaps", BASELINE)])
def test_a_metric_that_has_no_interval_is_named(command, arguments):
    def warned(metric):
        result = query_for(synthetic(1), command, arguments | {"metric": metric}).run()
        return " ".join(each for each in result.warnings if "interval" in each)

    assert all(name in warned("ks,f1,ece") for name in ("ks", "ece"))
    assert "f1" not in warned("ks,f1,ece")
    assert not warned("f1,tp")


def test_a_paired_test_refuses_a_metric_that_has_no_interval():
    with pytest.raises(OptionError, match="ks"):
        rows(synthetic(1), "compare", {"metric": "f1,ks"}, score=TWO)


def test_the_paired_test_of_auc_is_delongs():
    data = synthetic(1, 300)
    got, plain = (row(data, "compare", each, score=TWO) for each in ({"metric": "auc"}, {}))
    assert list(got) == [
        *("model_a", "model_b", "metric", "n", "n_excluded", "value_a", "value_b"),
        *("diff", "diff_low", "diff_high", "z", "p_value"),
    ]
    renamed = {"auc_a": "value_a", "auc_b": "value_b", "auc_diff": "diff"}
    for expected in (plain, reference.paired_test(data)):
        assert_same([got], [{renamed.get(name, name): each for name, each in expected.items()}])


def test_a_paired_test_takes_the_rows_that_both_models_have():
    data = synthetic(1)
    data.loc[:9, "rival"] = None
    got, both = row(data, "compare", {"metric": "f1"}, score=TWO), data.dropna()
    assert (got["n"], got["n_excluded"]) == (110, 10)
    assert got["value_a"] == close(f1_score(both.label, both.score >= 0.5))


def test_models_that_always_agree_may_yet_differ():
    data = synthetic(1).assign(rival=lambda each: each.score)
    for got in rows(data, "compare", {"metric": "f1,mcc,auc,brier"}, score=TWO):
        assert got["diff_low"] < got["diff"] == 0 < got["diff_high"]
        assert got["p_value"] == 1


def test_rounding_error_is_no_difference():
    got = row(synthetic(2), "compare", {"metric": "prevalence"}, score=TWO, weight="weight")
    assert [got[name] for name in ("diff", "diff_low", "z", "p_value")] == [0, 0, None, 1]


@pytest.mark.parametrize(
    ("models", "size", "passes"),
    [
        (["right", "other"], 120, True),
        (["other", "right"], 120, False),
        (["right", "other"], 4, False),
    ],
)
def test_a_gate_passes_only_a_model_that_is_shown_to_be_better(models, size, passes):
    data = sampled(1).assign(right=lambda each: each.rating).head(size)
    query = Predictions(data, **ANSWERS | {"prediction": models}).compare(metric="macro_f1")
    assert [got["passed"] for got in query.require("diff_low > 0").run().to_dicts()] == [passes]


def test_the_ratio_of_two_rates_has_donner_and_zous_interval():
    data = pd.concat([matrix(30, 0, 20, 0).assign(old=0), matrix(40, 0, 10, 0).assign(old=1)])
    got = row(data, "gaps", {"baseline": "old = 1", "metric": "recall"}, count="cases")
    (a, (a_low, a_high)), (b, (b_low, b_high)) = (0.6, wilson(30, 50)), (0.8, wilson(40, 50))
    low, high = ends(got, "ratio")
    # Each end is a ratio r at which Newcombe's interval of a - r b just reaches 0.
    assert a - low * b == close(np.hypot(a - a_low, low * (b_high - b)))
    assert high * b - a == close(np.hypot(a_high - a, high * (b - b_low)))


def test_clusters_on_both_sides_narrow_a_gap():
    before = synthetic(2).assign(customer=range(120), old=1)
    after = before.assign(old=0, score=before.score**1.05)

    def width(data):
        got = row(data, "gaps", {"baseline": "old = 1", "metric": "log_loss"}, cluster="customer")
        return got["diff_high"] - got["diff_low"]

    strangers = after.assign(customer=after.customer + 1000)
    assert width(pd.concat([before, after])) < width(pd.concat([before, strangers])) / 3


def trials(count, size, seed):
    """Customers of four cases that share a risk, and two models that are as good as each other."""
    random, cases = np.random.default_rng(seed), count * size
    shared = np.repeat(random.normal(size=cases // 4), 4)
    seen = random.normal(size=(2, cases))
    draws = np.repeat(random.random(cases // 4), 4)
    return pd.DataFrame(
        {"trial": np.arange(cases) // size, "customer": np.arange(cases) // 4}
        | {"label": (draws < expit(shared + seen.sum(0) - 0.5)).astype(int)}
        | {"score": expit(shared + seen[0] - 0.5), "rival": expit(shared + seen[1] - 0.5)}
    )


def test_intervals_cover_the_truth_under_clusters():
    names = ["f1", "mcc", "average_precision", "log_loss", "brier", "oe_ratio"]
    data = trials(2000, 400, 1)
    truth = reference.summary(data, 0.5) | {"oe_ratio": data.label.sum() / data.score.sum()}
    got = rows(data, "summary", {"ci": True, "metric": names}, by="trial", cluster="customer")
    for name in names:
        low, high = np.array([ends(each, name) for each in got]).T
        assert 0.92 <= np.mean((low <= truth[name]) & (truth[name] <= high)) <= 0.98, name


def test_paired_tests_of_equal_models_keep_their_level():
    asked, design = {"metric": "f1,mcc,log_loss"}, {"by": "trial", "cluster": "customer"}
    got = pd.DataFrame(rows(trials(500, 400, 2), "compare", asked, score=TWO, **design))
    assert (got.p_value < 0.05).groupby(got.metric).mean().between(0.02, 0.08).all()
