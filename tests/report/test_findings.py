"""The sentences at the top say what was planted in synthetic data, and no more."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evalsql._report.findings import findings
from evalsql._report.wording import percent, signed, text
from tests.report.gathered import calibrated, gathered

NOISE = np.random.default_rng(5).random(4_000)


def said(data, topic, **options):
    return " ".join(sentence for _, sentence in findings(gathered(data, **options))[topic])


@pytest.mark.parametrize(
    ("change", "ranking", "calibration"),
    [
        (lambda d: d, "ranks a positive ahead", "No bin is off"),
        (lambda d: d.assign(score=NOISE), "do not show", "are off in"),
        (lambda d: d.assign(score=-d.score), "worse than chance", "not probabilities"),
        (lambda d: d.assign(score=d.score / 2), "ranks a positive ahead", "too low on average"),
        (lambda d: d.assign(label=0), "undefined", "too high on average"),
        (lambda d: d.head(8), "too few cases", "No bin is off"),
    ],
)
def test_ranking_and_calibration(change, ranking, calibration):
    found = findings(gathered(change(calibrated())))
    assert ranking in found["Ranking"][0][1]
    assert calibration in found["Calibration"][0][1]


def test_a_difference_is_claimed_only_by_a_test():
    data = calibrated()
    data = data.assign(noise=NOISE, a=data.score + NOISE / 9, b=data.score + NOISE[::-1] / 9)
    assert "score ranks better than noise" in said(data, "Difference", score=["noise", "score"])
    assert "could be chance" in said(data, "Difference", score=["a", "b"])


def test_the_lowest_of_many_alike_groups_is_not_called_weak():
    data = calibrated(20_000).assign(shop=lambda data: data.index % 100)
    figures = gathered(data, by="shop")
    assert figures.models[0].groups.shown.rows[0]["auc_high"] < figures.models[0].summary["auc"]
    assert "No group stands out" in findings(figures)["Weakest"][0][1]


def test_a_gap_in_false_positives_is_named_where_the_aucs_are_alike():
    data = calibrated()
    data["score"] = data.score.where(data.shop != 2, data.score**0.5)
    negatives = data[(data.shop == 2) & (data.label == 0)]
    fpr = (negatives.score >= 0.5).mean()
    assert said(data, "Weakest", by="shop").startswith(
        f"False positive rate is {fpr:.3f} for shop = 2"
    )


def test_a_change_from_the_baseline():
    data, options = calibrated(), {"baseline": "shop < 2"}
    assert "no more than chance" in said(data, "Baseline", **options)
    moved = said(
        data.assign(score=data.score.where(data.shop < 2, NOISE / 2)), "Baseline", **options
    )
    assert "Outside the baseline, AUC is" in moved
    assert "at or above the usual limit" in moved


def test_a_share_is_never_rounded_to_none_or_all():
    assert list(map(percent, [0, 0.00004, 0.25, 0.99996, 1])) == [
        *("0%", "0.004%", "25.0%", "99.996%", "100%")
    ]


@pytest.mark.parametrize("options", [{}, {"cluster": "case"}], ids=["plain", "clustered"])
def test_top_scores_that_are_twice_too_high_among_rare_positives(options):
    data = calibrated(100_000, centre=-6.3).assign(case=lambda data: data.index // 2)
    top = data.index[:100]
    data.loc[top, "score"], data.loc[top, "label"] = (
        np.linspace(0.6, 0.8, 100),
        [1, 0, 0] * 33 + [1],
    )
    found = said(data, "Calibration", **options)
    assert "No bin is off" not in found
    assert " up average 0.7" in found
    assert "the rate of positives is 0.3" in found


def test_every_pair_is_tested():
    data = calibrated(600)
    data = data.assign(middle=data.score + NOISE[:600] * 2, noise=NOISE[-600:])
    found = said(data, "Difference", score=["middle", "noise", "score"])
    gap = roc_auc_score(data.label, data.score) - roc_auc_score(data.label, data.noise)
    assert f"score ranks better than noise, by {gap:.3f} in AUC" in found


def test_a_score_and_a_prediction_are_tested_on_their_decisions():
    data = calibrated().assign(rule=lambda data: (data.score > 0.9).astype(int))
    gap = ((data.score >= 0.4) == data.label).mean() - (data.rule == data.label).mean()
    assert said(data, "Difference", threshold=0.4, score="score", prediction="rule") == (
        f"score is more accurate than rule, by {gap:.3f} in accuracy. "
        "That is unlikely to be chance (p < 0.001). "
        "Beyond chance, rule has the better precision; score has the better recall."
    )


def test_the_weakest_class_is_named_with_what_it_is_taken_for():
    pairs = ["aa"] * 300 + ["ab"] * 30 + ["bb"] * 50 + ["cc"] * 8 + ["cb"] * 9 + ["ca"] * 3
    data = pd.DataFrame(map(list, pairs), columns=["label", "p"])
    found = said(data, "Weakest", prediction="p", multiclass=True)
    assert "for the class c: 0.400" in found
    assert "most often taken for b (9 cases). The largest confusion is a taken for b (30" in found


def test_small_thresholds_and_gaps_read_as_plain_numbers():
    assert [text({"threshold": each}, "threshold") for each in (8e-06, 700.0)] == [
        "0.000008",
        "700",
    ]
    gaps = [{"diff": diff, "diff_low": -0.05, "diff_high": 0.05} for diff in (-1e-4, 1e-4, 0.02)]
    assert [signed(gap, "diff") for gap in gaps] == ["0.000", "0.000", "+0.020"]
