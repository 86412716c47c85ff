"""Seeded data with ties, weights and groups, against scikit-learn and against itself."""

import duckdb
import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from evalsql import Predictions
from tests import reference
from tests.support import (
    EVERY_COMMAND,
    assert_same,
    close,
    name_of,
    row,
    rows,
    scores_for,
    synthetic,
)

seeds = pytest.mark.parametrize("seed", range(3))
weights = pytest.mark.parametrize("weight", [None, "weight"])
commands = pytest.mark.parametrize(("command", "arguments"), EVERY_COMMAND, ids=name_of)


def repeated(data):
    return data.loc[data.index.repeat(data.cases)]


@pytest.mark.parametrize("seed", range(6))
@weights
def test_summary_equals_scikit_learn(seed, weight):
    data = synthetic(seed)
    expected = [reference.summary(group, 0.5, weight) for _, group in data.groupby("segment")]
    assert_same(rows(data, "summary", by="segment", weight=weight), expected)


@seeds
@weights
def test_curves_and_partial_auc_equal_scikit_learn(seed, weight):
    data = synthetic(seed)
    given = {"y_true": data.label, "y_score": data.score, "sample_weight": data.get(weight)}
    fpr, tpr, thresholds = metrics.roc_curve(**given, drop_intermediate=False)
    roc = zip([None, *thresholds[1:]], fpr, tpr, strict=True)
    assert_same(
        rows(data, "roc", weight=weight), [{"threshold": t, "fpr": x, "tpr": y} for t, x, y in roc]
    )
    precision, recall, thresholds = metrics.precision_recall_curve(**given)
    pr = zip(thresholds[::-1], precision[-2::-1], recall[-2::-1], strict=True)
    assert_same(
        rows(data, "pr", weight=weight),
        [{"threshold": t, "precision": p, "recall": r} for t, p, r in pr],
    )
    for limit in (0.05, 0.37, 1):
        got = row(data, "auc", {"max_fpr": limit}, weight=weight)["partial_auc"]
        assert got == close(metrics.roc_auc_score(**given, max_fpr=limit))


@seeds
def test_delong_equals_all_pairs(seed):
    # Each group is large enough for the normal interval.
    data = synthetic(seed, size=600)
    groups = [repeated(group) for _, group in data.groupby("segment")]
    options = {"by": "segment", "count": "cases", "level": 0.9}
    assert_same(
        rows(data, "auc", {"ci": True}, **options), [reference.auc_interval(g, 0.9) for g in groups]
    )
    compared = rows(data, "compare", score=["score", "rival"], **options)
    assert_same(compared, [reference.paired_test(group, 0.9) for group in groups])


@pytest.mark.parametrize("copies", [1, 3, 8, 15, 40, 150])
def test_small_p_values_keep_six_digits(copies):
    data = synthetic(1, size=40).assign(cases=copies)
    expected = reference.paired_test(repeated(data))["p_value"]
    got = row(data, "compare", score=["score", "rival"], count="cases")["p_value"]
    assert got == pytest.approx(expected, rel=1e-8, abs=0)
    assert copies < 150 or expected < 1e-12


@seeds
def test_wilson_equals_scipy(seed):
    got = row(synthetic(seed), "metrics", {"ci": True, "level": 0.8})
    tp, fp, fn, tn = (got[name] for name in ("tp", "fp", "fn", "tn"))
    trials = {
        "accuracy": (tp + tn, fp + fn),
        "precision": (tp, fp),
        "recall": (tp, fn),
        "specificity": (tn, fp),
        "npv": (tn, fn),
    }
    for rate, (hits, misses) in trials.items():
        expected = binomtest(hits, hits + misses).proportion_ci(0.8, method="wilson")
        assert (got[f"{rate}_low"], got[f"{rate}_high"]) == close(tuple(expected))


@seeds
@pytest.mark.parametrize(
    "rule", [rule for command, rule in EVERY_COMMAND if command == "threshold"], ids=name_of
)
def test_threshold_equals_brute_force(seed, rule):
    data, count = synthetic(seed, size=60), [None, "cases"][seed % 2]
    expected = [
        reference.best_threshold(group, rule, count) for _, group in data.groupby("segment")
    ]
    assert_same(rows(data, "threshold", rule, by="segment", count=count), expected)


def test_calibration_equals_scikit_learn():
    data = synthetic(2, size=400)
    rates, means = calibration_curve(data.label, data.score, n_bins=7)
    expected = [{"observed_rate": r, "mean_score": m} for r, m in zip(rates, means, strict=True)]
    assert_same(rows(data, "calibration", {"bins": 7}), expected)


@seeds
def test_lift_and_quantile_bins_never_split_ties(seed):
    data = synthetic(seed)
    from_top = data.groupby(
        1 + 6 * (data.score.rank(method="min", ascending=False) - 1) // len(data)
    )
    reached = from_top.label.sum().cumsum() / data.label.sum()
    assert_same(
        rows(data, "lift", {"bins": 6}),
        [
            {
                "bin": int(b),
                "n": len(g),
                "threshold": g.score.min(),
                "gain": reached[b],
                "lift": g.label.mean() / data.label.mean(),
            }
            for b, g in from_top
        ],
    )
    from_bottom = data.groupby(1 + 6 * (data.score.rank(method="min") - 1) // len(data))
    assert_same(
        rows(data, "calibration", {"bins": 6, "quantile": True}),
        [
            {
                "bin": int(b),
                "score_low": g.score.min(),
                "score_high": g.score.max(),
                "observed_rate": g.label.mean(),
            }
            for b, g in from_bottom
        ],
    )


@commands
def test_groups_counts_and_row_order(command, arguments):
    """A group equals its rows alone, --count equals repeated rows, and order changes nothing."""
    data, options = synthetic(4), {"score": scores_for(command)}
    # --bins spans all groups' scores.
    data.loc[[4, 5], "score"] = [0, 1]
    grouped = rows(data, command, arguments, by="segment", count="cases", **options)
    alone = repeated(data[data.segment == "b"]).sample(frac=1, random_state=0)
    assert_same(
        [r for r in grouped if r["segment"] == "b"], rows(alone, command, arguments, **options)
    )


@commands
def test_python_the_command_line_and_printed_sql_agree(cli, tmp_path, command, arguments):
    path = tmp_path / "scores.csv"
    synthetic(0).to_csv(path, index=False)
    options = {"score": scores_for(command), "by": "segment"}
    flags = [
        f"--{name.replace('_', '-')}" + ("" if each is True else f"={each}")
        for name, value in (arguments | options).items()
        for each in (value if isinstance(value, list) else [value])
    ]
    expected = rows(path, command, arguments, **options)
    assert_same(cli(command, path, *flags, "--format", "json").rows, expected)
    pasted = duckdb.sql(cli(command, path, *flags, "--sql").out)
    assert_same([dict(zip(pasted.columns, r, strict=True)) for r in pasted.fetchall()], expected)


@seeds
def test_auc_under_transforms_and_swaps(seed):
    data = synthetic(seed)
    auc = metrics.roc_auc_score(data.label, data.score)
    assert row(data.assign(score=np.exp(9 * data.score) - 70), "auc")["auc"] == close(auc)
    assert row(data, "auc", positive=0)["auc"] == close(1 - auc)
    assert row(data.assign(score=-data.score), "auc", lower_is_positive=True)["auc"] == close(auc)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("lower", [False, True])
def test_every_threshold_of_the_curve_gives_its_point(dtype, lower):
    data = synthetic(2).astype({"score": dtype})
    _, *curve = rows(data, "roc", lower_is_positive=lower)
    again = rows(
        data, "metrics", {"threshold": [p["threshold"] for p in curve]}, lower_is_positive=lower
    )
    assert_same(
        again, [{name: p[name] for name in ("threshold", "tp", "fp", "fn", "tn")} for p in curve]
    )


@pytest.mark.parametrize("command", ["roc", "pr"])
@pytest.mark.parametrize("limit", [2, 3, 20, 200])
@weights
def test_thinning_keeps_true_points_and_both_ends(command, limit, weight):
    data = synthetic(2)
    whole, thin = (rows(data, command, a, weight=weight) for a in ({}, {"max_points": limit}))
    assert min(limit, len(whole)) * 0.8 <= len(thin) <= limit
    assert (thin[0], thin[-1]) == (whole[0], whole[-1])
    assert thin == [point for point in whole if point in thin]
    assert len(whole) > limit or thin == whole


@pytest.mark.parametrize("bins", [1, 5, 1000])
@pytest.mark.parametrize("scale", [1e-300, 1, -1e308])
def test_auc_error_is_a_guarantee_at_any_scale(bins, scale):
    data = synthetic(2)
    data = data.assign(score=(2 * data.score - 1) * scale)
    data.loc[:1, "score"] = [np.inf, -np.inf]
    exact = metrics.roc_auc_score(data.label, data.score.rank())
    got = Predictions(data).auc(bins=bins).run().to_dicts()[0]
    assert abs(got["auc"] - exact) - 1e-15 <= got["auc_error"] <= max(3 / bins, 0.002)
