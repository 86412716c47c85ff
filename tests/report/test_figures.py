"""The figures that a report shares between its panels, against the rows themselves."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm
from sklearn import metrics

from tests.report.gathered import calibrated, gathered
from tests.support import name_of


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"lower_is_positive": True}], ids=name_of)
@pytest.mark.parametrize("stretch", [1, -300])
def test_every_step_of_the_slider_is_exact(options, stretch):
    data = calibrated()
    data["score"] = data.score if stretch == 1 else (data.score - 0.3) * stretch
    (model,) = gathered(data, 0.4321, **options).models
    assert len(model.steps) > 150
    assert {row["threshold"] for row in model.steps} - {*data.score} == {0.4321}
    for row in model.steps:
        sign = -1 if "lower_is_positive" in options else 1
        mass = (sign * data.score >= sign * row["threshold"]) * (
            data.w if "weight" in options else 1
        )
        expected = mass[data.label == 1].sum(), mass[data.label == 0].sum(), mass.sum()
        assert (row["tp"], row["fp"], row["flagged"]) == pytest.approx(expected)


def test_rare_positives_keep_their_detail():
    data = calibrated(100_000, centre=-6.3)
    (model,) = gathered(data).models
    assert [row["n"] for row in model.calibration] == pytest.approx([10_000] * 10, rel=0.02)
    top = data.nlargest(model.calibration[-1]["n"], "score")
    ends = binomtest(top.label.sum(), len(top)).proportion_ci(method="wilson")
    shown = [model.calibration[-1][f"observed_rate_{end}"] for end in ("low", "high")]
    assert shown == pytest.approx(list(ends))
    assert model.calibration[-1]["mean_score"] == pytest.approx(top.score.mean())
    assert model.summary["n_predicted"] == pytest.approx(data.score.sum())


@pytest.mark.parametrize(("centre", "outlier"), [(-6.3, None), (0, 1e9), (0, -1e9)])
def test_the_histogram_is_spread_out_and_true(centre, outlier):
    data = calibrated(20_000, centre)
    data.loc[0, "score"] = outlier or data.score[0]
    bars = gathered(data, 0.5).models[0].histogram
    shares = np.diff([0, *(row["fpr"] for row in bars.rows)])
    edges = [-np.inf, *bars.edges[-2:0:-1], np.inf]
    counts, _ = np.histogram(data.score[data.label == 0], edges)
    assert shares == pytest.approx(counts[::-1] / counts.sum(), abs=0.005)
    assert shares.max() < 0.15


def test_calibration_keeps_the_intervals_of_weights():
    data = calibrated(60).assign(score=[0.2, 0.7] * 30)
    for row in gathered(data, weight="w").models[0].calibration:
        part = data[np.isclose(data.score, row["mean_score"])]
        p, z = np.average(part.label, weights=part.w), norm.ppf(0.975)
        n = p * (1 - p) * part.w.sum() ** 2 / ((part.w * (part.label - p)) ** 2).sum()
        low = (p + z * z / 2 / n - z * np.sqrt(p * (1 - p) / n + z * z / 4 / n**2)) / (
            1 + z * z / n
        )
        assert (row["n"], row["observed_rate_low"]) == (30, pytest.approx(low))


def test_only_scores_that_are_no_probabilities_get_youdens_threshold():
    data = calibrated().assign(points=lambda data: data.score * 900)
    fpr, tpr, cuts = metrics.roc_curve(data.label, data.points)
    models = gathered(data, score=["score", "points"]).models
    assert [(each.threshold, each.is_youden) for each in models] == [
        *((0.5, False), (cuts[np.argmax(tpr - fpr)], True))
    ]


def test_groups_are_ranked_by_evidence_for_each_model():
    data = calibrated().assign(other=lambda data: data.score)
    noise = np.random.default_rng(1).random(len(data))
    data["score"] = data.score.where(data.shop != 1, noise)
    data["other"] = data.other.where(data.shop != 2, noise)
    tiny = pd.DataFrame({"label": [1, 1, 0, 0], "score": [0.1, 0.1, 0.9, 0.9], "shop": 9})
    data = pd.concat([data, tiny.assign(other=tiny.score)])
    models = gathered(data, score=["score", "other"], by="shop").models
    orders = [[row["shop"] for row in model.groups.shown.rows] for model in models]
    assert [(order[0], order[-1]) for order in orders] == [(1, 9), (2, 9)]


@pytest.mark.parametrize("options", [{}, {"weight": "w"}], ids=name_of)
def test_a_warehouse_is_scanned_five_times(options):
    data, read = calibrated(1_000), []
    data["score"] = data.score.where(data.shop != 3, 1 - data.score)
    connection = sqlite3.connect(":memory:")
    data.to_sql("stored", connection)
    connection.create_function("seen", 1, lambda label: read.append(label) or 1)
    # The LIMIT keeps SQLite from merging the view into each statement.
    connection.execute("CREATE VIEW scored AS SELECT * FROM stored WHERE seen(label) LIMIT 9999")
    figures = gathered(
        "scored", connection=connection, by="shop", time="day", every="month", **options
    )
    assert 0 < len(read) <= 5 * len(data)
    (model,) = figures.models
    weakest, shop = model.groups.shown.rows[0], data[data.shop == 3]
    for row, part in ((model.summary, data), (weakest, shop)):
        weights = part.w if options else None
        assert (row["auc"], row["recall"]) == pytest.approx(
            (
                metrics.roc_auc_score(part.label, part.score, sample_weight=weights),
                metrics.recall_score(part.label, part.score >= 0.5, sample_weight=weights),
            )
        )
    assert figures.warnings == []
    if not options:
        worst, is_wrong = model.groups.slices[0], (shop.score >= 0.5) != shop.label
        assert (worst["parts"], worst["value"]) == ({"shop": 3}, pytest.approx(is_wrong.mean()))


def test_several_classes():
    data = pd.DataFrame({"label": list("aaaabbbccc"), "p": list("abbbbbcccc")})
    (model,) = gathered(data, prediction="p", multiclass=True).models
    assert [(row["actual"], row["predicted"], row["n"]) for row in model.confusions] == [
        *(("a", "b", 3), ("b", "c", 1))
    ]
    assert [(row["class"], row["recall"]) for row in model.classes.rows] == [
        *(("a", 1 / 4), ("b", 2 / 3), ("c", 1))
    ]
