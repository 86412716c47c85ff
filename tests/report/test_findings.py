"""The sentences at the top say what was planted in synthetic data, and no more."""

import numpy as np
import pytest

from evalsql._report.findings import findings
from evalsql._report.wording import percent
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
