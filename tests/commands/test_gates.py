"""Gates that need evidence, and the defaults that would otherwise give a wrong number."""

import warnings
from math import log

import duckdb
import numpy as np
import pandas as pd
import pytest

from evalsql import InputError, OptionError, Predictions
from tests.dbt.jinja import package
from tests.support import EVERY_COMMAND, close, name_of, query_for, scores_for, synthetic


def _connected(data):
    connection = duckdb.connect()
    connection.register("t", data)
    return connection


def run(data, command, arguments, **options):
    return query_for(data, command, arguments, **options).run().to_dicts()


def printed(data, command, arguments, **options):
    return _fetched(data, query_for("t", command, arguments, **options).sql("duckdb"))


def macro(data, command, arguments, **options):
    return _fetched(data, getattr(package("duckdb"), command)("t", **arguments, **options))


def _fetched(data, sql):
    found = _connected(data).sql(sql)
    return [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]


def said(query):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return " ".join(query.run().warnings)


every_way = pytest.mark.parametrize("answer", [run, printed, macro])


def unlabelled(of_ten):
    data = pd.DataFrame({"label": [1, 0] * 5, "score": [0.9, 0.1] * 5}).astype({"label": "Int64"})
    data.loc[: of_ten - 1, "label"] = None
    return data


@every_way
@pytest.mark.parametrize(
    ("missing", "also", "limit", "passes"),
    [
        (2, [], None, True),
        (3, [], None, False),
        (3, [], 0.3, True),
        (1, [], 0, False),
        (3, ["excluded_rate < 0.5"], None, True),
        (3, ["n_excluded < 5"], None, True),
        (3, ["n_excluded < 5"], 0.1, False),
    ],
)
def test_a_fifth_of_the_rows_may_be_left_out(answer, missing, also, limit, passes):
    arguments = {"require": ["auc > 0.5", *also]}
    found = answer(unlabelled(missing), "check", arguments, max_excluded=limit)
    assert {row["passed"] for row in found} == {passes}
    assert list(found[0]) == ["requirement", "value", "passed"]


_GATED = {command: given for command, given in EVERY_COMMAND[::-1] if command != "counts"}
_ALWAYS = {"roc": "tp", "pr": "tp", "spread": "groups_undefined"}


@every_way
@pytest.mark.parametrize("command", [name for name in _GATED if name != "drift"])
def test_every_command_fails_on_the_rows_that_are_left(answer, command):
    data = synthetic(2)
    data = pd.concat([data, data.assign(label=None)]).astype({"label": "Int64"})
    arguments = _GATED[command] | {"require": [f"{_ALWAYS.get(command, 'n')} >= 0"]}
    for limit, passes in ((None, False), (0.5, True)):
        found = answer(data, command, arguments, score=scores_for(command), max_excluded=limit)
        assert {row["passed"] for row in found} == {passes}


SPOILS = {
    "no labels": ({"label": None}, {}),
    "no scores": ({"score": np.nan, "rival": np.nan}, {}),
    "no weight": ({"weight": 0.0}, {"weight": "weight"}),
    "no cases": ({"cases": 0}, {"count": "cases"}),
    "a third label": ({"label": np.arange(120) % 3}, {}),
}


@pytest.mark.parametrize("answer", [run, printed])
@pytest.mark.parametrize("spoil", SPOILS)
@pytest.mark.parametrize("command", _GATED)
def test_no_group_slips_past_a_gate_for_lack_of_rows(answer, spoil, command):
    changes, options = SPOILS[spoil]
    data = synthetic(2)
    data = pd.concat([data.assign(shop=1), data.assign(shop=2, **changes)])
    arguments = _GATED[command] | {"require": [f"{_ALWAYS.get(command, 'n')} >= 0"]}
    options = options | {"score": scores_for(command), "by": "shop"}
    try:
        found = answer(data.astype({"label": "Int64"}), command, arguments, **options)
    except (InputError, OptionError):
        # A run refuses a third label, and `slices` refuses weights.
        assert (spoil, answer) == ("a third label", run) or (spoil, command) == (
            "no weight",
            "slices",
        )
    else:
        assert {row["shop"] for row in found} == {1, 2}
        if spoil == "a third label" and command != "drift":
            assert not any(row["passed"] for row in found if row["shop"] == 2)


@every_way
@pytest.mark.parametrize(
    ("command", "subject"), [("summary", "n"), ("metrics", "support"), ("confusion", "n")]
)
def test_gates_on_several_classes_count_the_rows_left_out(answer, command, subject):
    data = pd.DataFrame({"label": ["a", "b", "c", None], "said": ["a", "b", "b", "c"]})
    options = {"multiclass": True, "prediction": "said"}
    for limit, passes in ((None, False), (0.25, True)):
        found = answer(
            data, command, {"require": [f"{subject} > 0"]}, max_excluded=limit, **options
        )
        assert {row["passed"] for row in found} == {passes}


@every_way
@pytest.mark.parametrize(
    ("command", "subject", "options"),
    [
        *[(command, "n", {}) for command in ("calibration", "lift")],
        *[(command, "tp", {}) for command in ("roc", "pr")],
        ("metrics", "tp", {"multiclass": True, "prediction": "said"}),
        ("metrics", "tp", {"class_score": "p_*", "classes": [0, 1]}),
        ("confusion", "n", {"multiclass": True, "prediction": "said"}),
    ],
)
def test_a_group_with_no_case_has_a_row_that_fails(answer, command, subject, options):
    data = pd.DataFrame({"shop": [1, 1, 2], "label": pd.array([0, 1, None]), "said": [0, 1, 1]})
    data = data.assign(score=[0.2, 0.9, 0.5], p_0=[0.8, 0.1, 0.5], p_1=[0.2, 0.9, 0.5])
    found = answer(data, command, {"require": [f"{subject} >= 0"]}, by="shop", **options)
    assert {(row["shop"], row["passed"]) for row in found} == {(1, True), (2, False)}
    assert found[-1].get("class") is None


@every_way
@pytest.mark.parametrize("labelled", [0, 10])
def test_a_group_with_too_few_labels_for_a_slice_fails_a_gate_on_slices(answer, labelled):
    """The second shop has no slice to test, and the third no errors."""
    data = synthetic(2, size=300).astype({"label": "Int64"})
    shops = [data, data.assign(label=data.label[:labelled]), data.assign(score=data.label)]
    data = pd.concat([each.assign(shop=at + 1) for at, each in enumerate(shops)])
    arguments = {"across": "segment", "require": ["n > 0"]}
    *of_first, lacking = answer(data, "slices", arguments, by="shop")
    assert {(row["shop"], row["passed"]) for row in of_first} == {(1, True)}
    assert lacking == dict.fromkeys(lacking) | {"shop": 2, "passed": False}
    assert answer(data, "slices", arguments, by="shop", max_excluded=1) == of_first
    ungated = answer(data, "slices", {"across": "segment"}, by="shop")
    assert [row | {"passed": True} for row in ungated] == of_first


def test_a_group_with_no_slice_is_shown_with_the_reason(cli, tmp_path):
    unlabelled(9).assign(shop=1).to_csv(path := tmp_path / "scores.csv", index=False)
    outcome = cli("slices", path, "--across", "shop", "--require", "n > 0", "--format", "table")
    assert outcome.status == 1
    assert "none found" in outcome.out
    assert "more than 20% of a group's rows" in outcome.err


def test_a_run_gives_the_reason_and_the_way_out(cli, tmp_path):
    unlabelled(3).to_csv(path := tmp_path / "scores.csv", index=False)
    outcome = cli("check", str(path), "--require", "auc > 0.5")
    assert outcome.status == 1
    assert "too little evidence" in outcome.err
    assert "more than 20% of a group's rows" in outcome.err
    assert "--max-excluded" in outcome.err
    assert cli("check", str(path), "--require", "auc > 0.5", "--max-excluded", "0.3").status == 0
    assert "Add --require" in cli("auc", str(path), "--max-excluded", "0.3").err


def test_a_method_takes_the_limit():
    scored = Predictions(unlabelled(3))
    assert scored.check("auc > 0.5", max_excluded=0.3).run().passed
    assert scored.auc().require("auc > 0.5", max_excluded=0.3).run().passed
    with pytest.raises(OptionError, match="from 0 to 1"):
        scored.auc().require("auc > 0.5", max_excluded=30)


def test_the_dbt_test_takes_the_limit():
    gate = package("duckdb").test_gate
    statements = [gate("t", require="auc > 0.5", **limit) for limit in ({}, {"max_excluded": 0.3})]
    assert [len(_fetched(unlabelled(3), sql)) for sql in statements] == [1, 0]


@every_way
@pytest.mark.parametrize(("missing", "passes"), [(7, True), (8, False)])
def test_drift_sets_missing_scores_against_the_baselines(answer, missing, passes):
    scores = [None] * 5 + [0.5] * 5 + [None] * missing + [0.5] * (10 - missing)
    data = pd.DataFrame({"era": [0] * 10 + [1] * 10, "score": scores})
    (found,) = answer(data, "drift", {"baseline": "era = 0", "require": ["psi < 0.1"]})
    assert (found["psi"], found["passed"]) == (0, passes)


@every_way
@pytest.mark.parametrize(
    ("command", "own", "figure"), [("drift", {}, "psi"), ("gaps", {"metric": "auc"}, "diff")]
)
def test_a_group_that_vanished_has_a_row_and_fails(answer, command, own, figure):
    data = pd.DataFrame(
        {"shop": list("aaaabb"), "era": [0, 0, 1, 1, 0, 0], "label": [0, 1] * 3}
    ).assign(score=[0.2, 0.8] * 3)
    arguments = own | {"baseline": "era = 0"}
    found = answer(data, command, arguments, by="shop")
    assert [(row["shop"], row["n"], row["baseline_n"], row[figure]) for row in found] == [
        ("a", 2, 2, 0),
        ("b", 0, 2, None),
    ]
    found = answer(data, command, arguments | {"require": ["baseline_n > 0"]}, by="shop")
    assert [row["passed"] for row in found] == [True, False]


@every_way
@pytest.mark.parametrize(
    ("min_n", "also", "passes"),
    [(1, [], False), (2, [], True), (1, ["groups_undefined < 2"], True)],
)
def test_spread_needs_a_value_from_every_group(answer, min_n, also, passes):
    data = pd.DataFrame({"team": list("aab"), "label": [1, 0, 1], "score": [0.9, 0.1, 0.1]})
    arguments = {"across": "team", "metric": "precision", "min_n": min_n}
    (found,) = answer(data, "spread", arguments | {"require": ["ratio >= 0.8", *also]})
    assert (found["ratio"], found["passed"]) == (1, passes)


@every_way
@pytest.mark.parametrize(
    ("before", "after", "bins", "shares"),
    [
        ([1] * 19 + [0], [1] * 8 + [0] * 12, 10, [(0.4, 0.95), (0.6, 0.05)]),
        # A score that the baseline lacks shares no bin with the one above it.
        ([1] * 4, [1, 0], 10, [(0.5, 1), (0.5, 0.0001)]),
        # Exactly a bin's worth stays where it was.
        ([1, 2, 2, 3], [1, 1, 1, 3], 2, [(0.75, 0.75), (0.25, 0.25)]),
    ],
)
def test_a_score_that_fills_a_bin_has_its_own(answer, before, after, bins, shares):
    data = pd.DataFrame({"era": [0] * len(before) + [1] * len(after), "score": before + after})
    (found,) = answer(data, "drift", {"baseline": "era = 0", "bins": bins})
    assert found["psi"] == close(sum((a - b) * log(a / b) for a, b in shares))


# The ratings of team b happen to lie in [0, 1].
RATED = pd.DataFrame(
    {
        "team": list("aaaabbbb"),
        "era": [0, 0, 1, 1] * 2,
        "label": [1, 0] * 4,
        "rating": [9, 2, 8, 3, 1, 1, 1, 1],
        "chance": [0.9, 0.2] * 4,
    }
)


@every_way
@pytest.mark.parametrize(
    ("command", "arguments", "figure"),
    [
        ("summary", {}, "tp"),
        ("summary", {"ci": True}, "recall_low"),
        ("metrics", {}, "threshold"),
        ("check", {"require": ["flag_rate > 0"]}, "value"),
        ("spread", {"across": "era", "metric": "flag_rate"}, "ratio"),
        ("gaps", {"baseline": "era = 0", "metric": "recall"}, "baseline_value"),
        ("drift", {"baseline": "era = 0"}, "flag_rate"),
    ],
    ids=name_of,
)
def test_ratings_have_no_default_threshold(answer, command, arguments, figure):
    options = {"score": ["rating", "chance"], "by": "team"}
    found = answer(RATED, command, arguments, **options)
    assert [row[figure] is None for row in found] == [True, False] * 2
    found = answer(RATED, command, arguments | {"threshold": 0.5}, **options)
    assert None not in [row[figure] for row in found]
    assert "no default threshold" in said(query_for(RATED, command, arguments, **options))


@every_way
def test_ratings_give_no_slices_without_a_threshold(answer):
    data = synthetic(2).assign(score=lambda d: d.score * 4)
    arguments = {"across": "segment", "min_n": 2}
    assert answer(data, "slices", arguments | {"threshold": 0.5})
    assert not answer(data, "slices", arguments)


@every_way
def test_probabilities_of_the_negative_class_keep_the_default(answer):
    (found,) = answer(RATED, "summary", {}, score="chance", lower_is_positive=True, positive=0)
    assert (found["threshold"], found["tp"], found["fp"]) == (0.5, 4, 0)


def test_confusion_refuses_ratings_without_a_threshold():
    with pytest.raises(InputError, match="no default threshold"):
        Predictions(RATED, score="rating").confusion().run()


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        *(("summary", {"metric": name}) for name in ("ks", "gini", "recall", "brier", "n")),
        ("metrics", {"threshold": [0.3, 0.5, 0.7]}),
        ("metrics", {"top": 10}),
        ("confusion", {}),
        ("check", {"require": ["auc > 0"]}),
        ("spread", {"across": "segment", "metric": "f1"}),
        ("gaps", {"baseline": "weight > 2"}),
        ("slices", {"across": "segment", "min_n": 2}),
    ],
    ids=name_of,
)
def test_a_backwards_model_is_warned_of_whatever_the_metric(command, arguments):
    data = synthetic(2).assign(backwards=lambda d: 1 - d.score)
    warned = said(query_for(data, command, arguments, score=["score", "backwards"]))
    assert "'backwards' puts the positives behind" in warned
    assert "'score' puts" not in warned


def test_the_warning_adds_no_sort():
    statement = Predictions(synthetic(2)).summary(0.5, metric="recall").run()._answer.statement
    assert "evalsql_auc_margin" in statement.sql
    assert "OVER" not in statement.sql


@pytest.mark.parametrize(("decimals", "warns"), [(2, True), (3, False)])
@pytest.mark.parametrize("sign", [1, -1])
def test_counts_warns_of_decimals_that_cost_auc(decimals, warns, sign):
    # Of four pairs, three are ranked rightly.
    data = {"label": [1, 0, 1, 0], "score": sign * np.array([0.009, 0.007, 0.005, 0.001])}
    warned = said(Predictions(data, lower_is_positive=sign < 0).counts(decimals))
    assert ("from 0.750 into 0.500" in warned) == warns


def test_ties_that_the_scores_had_already_are_not_put_down_to_decimals():
    data = {"label": [1, 0, 1, 0], "score": [0.5, 0.5, 0.5, 0.25]}
    assert "decimals" not in said(Predictions(data).counts(2))
