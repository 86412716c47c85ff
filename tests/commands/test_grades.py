"""Weighted kappas and the mean distance between grades."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from evalsql import InputError, OptionError, Predictions
from tests.support import close, row

ALL = {"metric": "linear_kappa,quadratic_kappa,mean_distance"}
ANSWERED = {"multiclass": True, "prediction": "answer"}


def graded(label, answer):
    return {"label": list(label), "answer": list(answer)}


def test_a_grade_that_nobody_gave_counts_in_the_distance():
    label, answer = [1, 1, 2, 5, 5, 2], [1, 2, 5, 5, 2, 2]
    got = row(graded(label, answer), "summary", ALL, **ANSWERED)
    for kind in ("linear", "quadratic"):
        expected = cohen_kappa_score(label, answer, labels=[1, 2, 3, 4, 5], weights=kind)
        assert got[f"{kind}_kappa"] == close(expected)
    assert got["mean_distance"] == close(7 / 6)


def test_values_may_be_halves_and_listed_classes_go_by_place():
    source = graded([0.5, 1, 10], [1, 10, 10])
    assert row(source, "summary", ALL, **ANSWERED)["mean_distance"] == close(9.5 / 3)
    listed = row(source, "summary", ALL, **ANSWERED, classes=[0.5, 1, 10])
    assert listed["mean_distance"] == close(2 / 3)


def test_class_scores_go_by_value_unless_the_classes_are_listed():
    source = {"label": [1, 2], "p_10": [0.8, 0.1], "p_1": [0.1, 0.1], "p_2": [0.1, 0.8]}
    assert row(source, "summary", ALL, class_score="p_*")["mean_distance"] == close(9 / 2)
    listed = row(source, "summary", ALL, class_score="p_*", classes=[1, 2, 10])
    assert listed["mean_distance"] == close(1)


def test_words_need_their_order():
    with pytest.raises(InputError, match="in order"):
        row(graded(["low", "high"], ["low", "low"]), "summary", ALL, **ANSWERED)
    scored = {"label": ["low", "mid"], "p_low": [1, 0], "p_mid": [0, 1], "p_high": [0, 0]}
    with pytest.raises(OptionError, match="in order"):
        row(scored, "summary", ALL, class_score="p_*")


@pytest.mark.parametrize(("answer", "said"), [(None, "is missing"), ("unsure", "'unsure'")])
def test_a_prediction_with_no_grade_gives_null_and_fails_a_gate(answer, said):
    predictions = Predictions(graded("1233", ["1", "2", "3", answer]), **ANSWERED)
    result = predictions.summary(metric=ALL["metric"]).run()
    assert result.to_dicts() == [{"n": 4, **dict.fromkeys(ALL["metric"].split(","))}]
    assert any(said in each for each in result.warnings)
    assert not predictions.check(["mean_distance < 1"]).run().passed


def test_full_agreement_on_a_few_cases_is_not_certain():
    got = row(graded([1, 2, 3] * 4, [1, 2, 3] * 4), "summary", ALL | {"ci": True}, **ANSWERED)
    assert (got["quadratic_kappa"], got["mean_distance"]) == (1, 0)
    assert got["quadratic_kappa_low"] < 0.9
    assert got["mean_distance_high"] > 0.1


@pytest.mark.parametrize("size", [30, 200])
def test_the_intervals_hold_the_truth(size):
    random, trials = np.random.default_rng(size), 2_000
    label = random.choice([1, 2, 3, 4, 5], 400_000, p=[0.05, 0.15, 0.3, 0.35, 0.15])
    answer = np.clip(label + np.round(random.normal(0.2, 0.8, len(label))), 1, 5).astype(int)
    truth = {
        f"{kind}_kappa": cohen_kappa_score(label, answer, weights=kind)
        for kind in ("linear", "quadratic")
    } | {"mean_distance": abs(label - answer).mean()}
    drawn = graded(label[: size * trials], answer[: size * trials])
    drawn["trial"] = np.repeat(range(trials), size)
    found = Predictions(drawn, **ANSWERED, by="trial").summary(ci=True, **ALL).run().to_dicts()
    for name, value in truth.items():
        assert np.mean([r[f"{name}_low"] <= value <= r[f"{name}_high"] for r in found]) > 0.92, name
