"""Totals, spread, gaps, drift, slices, and gates on any command."""

import re
from math import log

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, ks_2samp
from sklearn.metrics import roc_auc_score

from evalsql import CheckResult, InputError, OptionError, Predictions
from evalsql._sql.dialects import DIALECTS
from tests import reference
from tests.dbt.jinja import CompileError, package
from tests.engines import data as fixture
from tests.engines.cases import ANSWERS, DIGIT_SCORES, SAMPLED, TWO, YEARLY
from tests.support import (
    EVERY_COMMAND,
    EXAMPLE,
    TEXTBOOK,
    assert_same,
    close,
    name_of,
    query_for,
    row,
    rows,
    scores_for,
    synthetic,
)

SIX = list("abcdef")
EARLY = {"baseline": "other_id < 30"}
TOTALLED = {"by": "segment", "total": True}
MONTHLY = {"time": "moment", "every": "month"}
SLICED = {"across": ["segment", "order", "Größe Mix"], "min_n": 2}
WITH_A_TOTAL = [each for each in EVERY_COMMAND if each[0] != "counts"]
# More mixtures of options than the slower engines have time for.
MIXTURES = [
    *((c, a, TOTALLED | {"score": scores_for(c)}) for c, a in WITH_A_TOTAL),
    ("auc", {"ci": True}, {"by": ["segment", "order"], "total": True, **SAMPLED}),
    ("metrics", {"ci": True}, ANSWERS | TOTALLED | SAMPLED),
    ("confusion", {}, ANSWERS | TOTALLED),
    ("auc", {}, DIGIT_SCORES | TOTALLED | YEARLY),
    ("spread", {"across": "customer"}, {"score": TWO}),
    ("spread", {"across": "customer", "metric": "auc,auc_low,n"}, SAMPLED),
    ("spread", {"across": "segment", "min_n": 100}, {}),
    ("spread", {"across": "segment", "metric": "recall"}, YEARLY | {"prediction": "predicted"}),
    ("spread", {"across": ["period", "order"], "metric": "log_loss"}, MONTHLY | TOTALLED),
    ("spread", {"across": "segment"}, ANSWERS | {"count": "many"}),
    ("gaps", EARLY | {"across": "segment"}, SAMPLED | {"score": TWO, "level": 0.8}),
    ("gaps", EARLY | {"across": ["order", "segment"], "metric": "fnr,mcc"}, MONTHLY),
    ("gaps", EARLY | {"threshold": 0.3}, {"lower_is_positive": True, "positive": 0}),
    ("gaps", EARLY | {"metric": "macro_auc,accuracy", "across": "order"}, DIGIT_SCORES),
    ("gaps", EARLY | {"metric": "ece,calibration_slope,excluded_rate"}, {"by": "order"}),
    ("drift", EARLY | {"across": "segment"}, MONTHLY | {"score": ["rating", "tiny", "money"]}),
    ("drift", EARLY | {"bins": 3, "threshold": 3}, {"score": "rating", "lower_is_positive": True}),
    ("drift", EARLY | {"bins": 100}, TOTALLED | {"count": "many"}),
    ("drift", EARLY, {"by": "order", "weight": "weight", "count": "cases"}),
    *(
        ("slices", SLICED | {"metric": metric, "depth": 3}, {"count": "cases"})
        for metric in ("error_rate", "fpr", "fnr", "log_loss", "brier")
    ),
    ("slices", SLICED | EARLY | {"limit": 3}, YEARLY | {"score": TWO}),
    ("slices", SLICED | {"depth": 1}, {"prediction": "predicted"}),
    ("slices", SLICED | {"metric": "fpr"}, {"lower_is_positive": True, "positive": 0}),
    ("slices", SLICED, ANSWERS),
    ("slices", SLICED | EARLY, DIGIT_SCORES),
    ("roc", {"require": "tpr >= 0.5"}, {"by": "segment"}),
    ("metrics", {"require": "recall > 0.5"}, ANSWERS),
    ("compare", {"require": ["diff_low > -0.2", "n > 12"]}, {"score": TWO, "by": "segment"}),
    ("spread", {"across": "rating", "require": "groups >= 2"}, {"by": "segment"}),
    ("gaps", EARLY | {"across": "segment", "require": "ratio >= 0.8"}, {}),
    ("drift", EARLY | {"require": "ks < 0.4"}, {"by": "segment"}),
    ("slices", SLICED | {"require": "z < 1"}, {}),
]


@pytest.mark.parametrize(("command", "arguments", "options"), MIXTURES, ids=name_of)
def test_options_together_give_the_reference_answer(
    duckdb_server, sqlite_server, command, arguments, options
):
    expected = reference.expected_rows(fixture.table(), command, arguments, options)
    for server in (duckdb_server, sqlite_server):
        got = rows(server.table, command, arguments, **server.access, **options)
        assert set(got[0]) == set(expected[0])
        assert_same(got, expected)


@pytest.mark.parametrize(
    ("command", "arguments", "columns"),
    [
        ("auc", {"require": "auc > 0"}, "n n_excluded positives negatives auc gini passed"),
        (
            "spread",
            {"across": "rating"},
            "metric groups groups_undefined mean weighted_mean sd lowest highest range ratio",
        ),
        (
            "gaps",
            EARLY | {"across": "rating"},
            "rating metric n baseline_n value baseline_value diff diff_low diff_high ratio"
            " ratio_low ratio_high",
        ),
        (
            "drift",
            EARLY | {"across": "rating"},
            "rating n baseline_n psi ks mean_score baseline_mean_score flag_rate"
            " baseline_flag_rate missing_rate baseline_missing_rate",
        ),
        ("slices", {"across": "rating"}, "rating sliced_by n value rest_value z p_value"),
    ],
    ids=name_of,
)
def test_the_order_of_columns(duckdb_server, command, arguments, columns):
    options = duckdb_server.access | TOTALLED | YEARLY | {"score": TWO}
    result = query_for(duckdb_server.table, command, arguments, **options).run()
    assert result.columns == ["segment", "period", "model", "total", *columns.split()]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_statement_reads_the_table_once(dialect):
    for command, arguments in EVERY_COMMAND:
        options = TOTALLED | YEARLY | {"score": TWO, "total": command != "counts"}
        sql = query_for("the_only_table", command, arguments, **options).sql(dialect)
        assert len(re.findall(r"(?i)(FROM|JOIN)\s+\W?the_only_table", sql)) == 1, command


@pytest.mark.parametrize(
    ("command", "arguments"),
    [("summary", {}), *(each for each in EVERY_COMMAND if each[0] in reference.OF_SCOPE)],
    ids=name_of,
)
def test_duckdb_scans_the_table_once(command, arguments):
    connection = duckdb.connect().register("frame", synthetic(0))
    connection.execute("CREATE TABLE t AS FROM frame")
    sql = query_for("t", command, arguments, connection=connection, **TOTALLED).sql()
    ((_, plan),) = connection.execute(f"EXPLAIN (FORMAT JSON) {sql}").fetchall()
    assert plan.count("SEQ_SCAN") == 1


def test_a_total_is_told_from_a_null_group():
    data = TEXTBOOK.assign(shop=["x"] * 4 + [None] * 6)
    got = rows(data, "auc", by="shop", total=True)
    assert [(each["shop"], each["total"], each["n"], each["auc"]) for each in got] == [
        ("x", False, 4, close(2 / 3)),
        (None, False, 6, close(7 / 9)),
        (None, True, 10, 0.75),
    ]


def test_spread_of_auc_equals_scikit_learn():
    data = synthetic(2, size=600).assign(user=np.arange(600) % 150)
    mixed = [each for _, each in data.groupby("user") if each.label.nunique() == 2]
    areas = pd.Series([roc_auc_score(each.label, each.score) for each in mixed])
    expected = {"groups": len(mixed), "groups_undefined": 150 - len(mixed)}
    expected |= {"mean": areas.mean(), "sd": areas.std(), "lowest": areas.min()}
    assert_same(rows(data, "spread", {"across": "user"}), [expected])


@pytest.mark.parametrize(
    ("ours", "theirs", "low", "high"),
    [((56, 70), (48, 80), 0.0524, 0.3339), ((10, 10), (0, 20), 0.6791, 1)],
)
def test_gaps_gives_newcombes_published_intervals(ours, theirs, low, high):
    """Newcombe (1998), Statistics in Medicine 17, table II, method 10."""
    cases = [
        {"side": side, "label": 1, "score": float(at < hits)}
        for side, (hits, n) in enumerate((theirs, ours))
        for at in range(n)
    ]
    got = row(pd.DataFrame(cases), "gaps", {"baseline": "side = 0", "metric": "recall"})
    assert (got["diff_low"], got["diff_high"]) == pytest.approx((low, high), abs=5e-5)


def unlabelled(before, after):
    return pd.DataFrame({"late": [0] * len(before) + [1] * len(after), "score": [*before, *after]})


@pytest.mark.parametrize("digits", [0, 1, 12])
@pytest.mark.parametrize("shift", [-0.3, 0, 50])
def test_ks_equals_scipy_with_no_label_column(digits, shift):
    random = np.random.default_rng(digits)
    before, after = (random.normal(m, 2, n).round(digits) for m, n in [(0, 300), (shift, 170)])
    got = row(unlabelled(before, after), "drift", {"baseline": "late = 0"})
    assert got["ks"] == close(ks_2samp(before, after).statistic)
    assert (got["mean_score"], got["baseline_mean_score"]) == close((after.mean(), before.mean()))


def test_psi_with_an_empty_bin_by_hand():
    # Each of the baseline's scores is a bin, and a score between two joins the higher.
    data = unlabelled([1, 2, 3, 4], [0, 1, 2.5, 4, 9, None])
    psi = sum((share - 0.25) * log(share / 0.25) for share in (0.4, 0.0001, 0.2, 0.4))
    expected = {"n": 5, "baseline_n": 4, "psi": psi, "ks": 0.2, "flag_rate": 0.4}
    expected |= {"baseline_flag_rate": 0.5, "missing_rate": 1 / 6, "baseline_missing_rate": 0.0}
    arguments = {"baseline": "late = 0", "bins": 4, "threshold": 3}
    assert_same(rows(data, "drift", arguments), [expected])


def test_drift_ignores_labels_that_are_missing_or_many():
    data = unlabelled([1, 2, 3], [1, 2, 3]).assign(label=["a", "b", "c", None, None, None])
    expected = {"n": 3, "psi": 0.0, "ks": 0.0, "missing_rate": 0.0}
    assert_same(rows(data, "drift", {"baseline": "late = 0"}), [expected])


def test_a_period_whose_scores_are_all_missing_keeps_its_row():
    got = rows(unlabelled([1, 2], [None, None]), "drift", {"baseline": "late = 0"})
    assert_same(got, [{"n": 0, "baseline_n": 2, "psi": None, "ks": None, "missing_rate": 1.0}])


def with_errors(seed, size, values, rate_of):
    """Six columns of random values, and predictions that are wrong at a given rate."""
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.integers(values, size=(size, 6)), columns=SIX)
    label, wrong = random.integers(2, size=size), random.random(size) < rate_of(data)
    return data.assign(label=label, score=np.where(wrong == label, 0.2, 0.8), wrong=wrong)


@pytest.mark.parametrize("depth", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_slice_is_found_first(seed, depth):
    data = with_errors(seed, 20_000, 5, lambda t: np.where((t.b == 3) & (t.e == 1), 0.3, 0.1))
    first, *_ = rows(data, "slices", {"across": SIX, "depth": depth})
    assert [first[name] for name in ["sliced_by", *SIX]] == ["b, e", None, 3, None, None, 1, None]
    # For a rate, z squared is Pearson's statistic.
    counts = pd.crosstab((data.b == 3) & (data.e == 1), data.wrong)
    assert first["z"] ** 2 == close(chi2_contingency(counts, correction=False).statistic)
    assert first["p_value"] < 1e-9


def test_a_baseline_finds_the_slice_that_changed_and_not_the_one_that_was_always_bad():
    def rate_of(t):
        return 0.1 + 0.4 * (t.a == 0) + 0.3 * ((t.c == 2) & (t.d == 2) & (t.f > 1))

    data, across = with_errors(0, 20_000, 4, rate_of), {"across": SIX[:5]}
    assert rows(data, "slices", across)[0]["sliced_by"] == "a"
    first, *_ = rows(data, "slices", across | {"baseline": "f <= 1"})
    assert (first["sliced_by"], first["c"], first["d"]) == ("c, d", 2, 2)


def test_false_alarms_are_about_one_trial_in_twenty_at_most():
    """Where each slice expects many errors. With few, the normal tail is too thin."""
    trials, size = 1000, 4000
    data = with_errors(1, trials * size, 3, lambda _: 0.3)
    data["trial"] = data.index // size
    got = rows(data, "slices", {"across": SIX}, by="trial")
    assert len({each["trial"] for each in got}) == trials
    # At a true rate of 5%, 1,000 trials give more than 70 alarms about one time in 400.
    assert len({each["trial"] for each in got if each["p_value"] < 0.05}) <= 70


@pytest.mark.parametrize("metric", ["error_rate", "brier", "log_loss"])
def test_equal_slices_come_with_fewer_columns_first(metric):
    data = synthetic(2, size=3000).assign(a=np.arange(3000) % 2, c=np.arange(3000) % 7)
    data = data.assign(b=data.a, score=data.score.where(data.a == 0, 1 - data.score))
    got = rows(data, "slices", {"across": ["b", "c", "a"], "metric": metric, "limit": 3})
    assert [each["sliced_by"] for each in got] == ["b", "a", "b, a"]


@pytest.mark.parametrize("metric", ["error_rate", "brier", "log_loss"])
def test_a_loss_that_never_varies_gives_no_slice(metric):
    data = pd.DataFrame({"label": 1, "score": 0.3, "a": np.arange(1000) % 7})
    assert rows(data, "slices", {"across": "a", "metric": metric}) == []


BAD_OPTIONS = [
    ("auc", {}, {"total": True}, "`by`"),
    ("spread", {}, {}, "`across`"),
    ("spread", {"across": "segment"}, {"by": "segment"}, "segment"),
    ("spread", {"across": "segment", "metric": "acu"}, {}, "acu"),
    ("spread", {"across": "segment", "top": 5, "threshold": 0.3}, {}, "`top`"),
    ("gaps", {"baseline": "rating = 1", "across": "segment"}, {"by": "segment"}, "segment"),
    ("drift", {"baseline": "rating = 1", "bins": 0}, {}, "`bins`"),
    ("slices", {"across": "segment"}, {"weight": "weight"}, "`weight`"),
    ("slices", {"across": "segment"}, {"cluster": "rating"}, "`cluster`"),
    ("slices", {"across": "segment", "depth": 4}, {}, "`depth`"),
    ("slices", {"across": "segment", "metric": "auc"}, {}, "error_rate"),
    ("slices", {"across": "segment", "metric": "fpr"}, ANSWERS, "error_rate"),
    ("slices", {"across": [f"c{at}" for at in range(13)]}, {}, "12"),
    ("auc", {"require": "recall > 0.5"}, {}, "recall"),
    ("auc", {"require": "auc"}, {}, "not a requirement"),
    ("spread", {"across": "segment", "require": "metric > 0"}, {}, "metric"),
    ("drift", {"baseline": "rating = 1", "require": "auc > 0.5"}, {}, "auc"),
]


@pytest.mark.parametrize(("command", "arguments", "options", "said"), BAD_OPTIONS, ids=name_of)
def test_python_and_dbt_refuse(command, arguments, options, said):
    with pytest.raises(OptionError, match=f"{said}|{said.strip('`')}="):
        query_for("t", command, arguments, **options).sql("duckdb")
    with pytest.raises(CompileError, match=said):
        getattr(package("duckdb"), command)("t", **arguments, **options)


@pytest.fixture
def scored(saved):
    return saved(synthetic(2).to_csv(index=False))


@pytest.mark.parametrize("command", ["gaps", "drift", "slices"])
@pytest.mark.parametrize("baseline", ["rating > 9", "rating > 0", "rating > NULL"])
def test_a_baseline_of_no_rows_or_of_all_is_refused(cli, scored, command, baseline):
    outcome = cli(command, scored, "--across", "segment", "--baseline", baseline)
    assert outcome.is_refusal("--baseline")


@pytest.mark.parametrize("command", ["gaps", "drift"])
def test_a_baseline_is_needed(cli, scored, command):
    assert cli(command, scored, "--across", "segment").is_refusal("--baseline")


def test_an_unknown_across_column_suggests_the_nearest(cli, scored):
    assert cli("spread", scored, "--across", "segmnet").is_refusal("'segment'")


@pytest.mark.parametrize("metric", ["log_loss", "brier"])
def test_slices_of_a_loss_need_probabilities(metric):
    with pytest.raises(InputError, match="not a probability"):
        rows(synthetic(2), "slices", {"across": "segment", "metric": metric}, score="weight")


def test_a_near_unique_column_is_refused_and_can_be_banded(cli, saved):
    path = saved(synthetic(2, size=20_000).to_csv(index=False))
    assert cli("slices", path, "--across", "weight").is_refusal("weight", "--column")
    assert cli("slices", path, "--across", "band", "--column", "band=floor(weight)").status == 0


def test_too_many_slices_are_refused():
    """Twelve columns of 60 values make 220 triples, of up to 216,000 slices each."""
    names = [f"c{at}" for at in range(12)]
    columns = ", ".join(f"hash(range, '{name}') % 60 AS {name}" for name in names)
    query = f"SELECT range % 2 AS label, 0.7 AS score, {columns} FROM range(100000)"
    with pytest.raises(InputError, match="slices"):
        rows(None, "slices", {"across": names, "depth": 3}, query=query)


def test_a_gate_needs_every_requirement_and_leaves_its_query_alone():
    query = Predictions(TEXTBOOK).auc()
    good = query.require("auc >= 0.75", ["n = 10", "gini < 0.6"]).run()
    bad = query.require("auc >= 0.75", "n > 10").run()
    assert isinstance(good, CheckResult)
    assert (good.passed, bool(good), bad.passed, bool(bad)) == (True, True, False, False)
    assert not query.require("n > 10").require("auc >= 0.75").run().passed
    assert "passed" not in query.run().columns


@pytest.mark.parametrize(
    ("requirement", "passed"),
    [
        *(("auc >= 0.7500000000001", True), ("auc >= 0.75000000001", False)),
        *(("auc <= 0.7499999999999", True), ("auc > 0.75", False), ("auc < 0.75", False)),
    ],
)
def test_a_requirement_is_met_within_rounding(requirement, passed):
    assert row(TEXTBOOK, "auc", {"require": requirement})["passed"] is passed


@pytest.mark.parametrize("requirement", ["auc >= 0", "auc <= 1"])
def test_an_undefined_value_fails(requirement):
    assert row(TEXTBOOK.assign(label=1), "auc", {"require": requirement})["passed"] is False


def test_a_gate_on_a_curve_judges_each_point():
    got = rows(TEXTBOOK, "roc", {"require": ["fpr <= 0.25", "tp >= 2"]})
    assert [each["passed"] for each in got] == [False] * 2 + [True] * 5 + [False] * 4


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_the_exit_status_of_a_gate(cli, scored, form):
    def status(*arguments):
        return cli(*arguments, "--format", form).status

    spread = ("spread", scored, "--across", "segment", "--require")
    assert [status(*spread, f"groups >= {least}") for least in (3, 4)] == [0, 1]
    assert [status("roc", scored, "--require", f"fpr {sign} 1") for sign in ("<=", "<")] == [0, 1]
    no_slices = ("slices", scored, "--across", "segment", "--min-n", 1000)
    assert (status(*no_slices), status(*no_slices, "--require", "z < 99")) == (0, 1)


def test_a_gate_that_writes_a_file_still_fails(cli, scored, tmp_path):
    path = tmp_path / "curve.parquet"
    assert cli("roc", scored, "--require", "fpr < 1", "--output", path).status == 1
    assert set(pd.read_parquet(path).passed) == {True, False}


def test_a_gate_with_no_rows_fails():
    query = Predictions(synthetic(2)).slices("segment", min_n=1000)
    result = query.require("z < 99").run()
    assert (len(result), result.passed) == (0, False)


# Week 1 repeats the baseline, week 2 lies wholly above it, and week 3 has no score.
WEEKS = "(VALUES (0, 0.1), (0, 0.2), (1, 0.1), (1, 0.2), (2, 0.9), (3, NULL)) AS t (week, score)"


def test_the_dbt_gate_returns_the_rows_of_a_command_that_fail():
    def failures(table, require):
        arguments = {"command": "drift", "baseline": "week = 0", "across": "week"}
        sql = package("duckdb").test_gate(table, require=require, **arguments)
        return duckdb.sql(sql).select("week, ks").order("week").fetchall()

    assert failures(WEEKS, "ks < 0.5") == [(2, 1), (3, None)]
    assert failures(WEEKS, ["baseline_n >= 2", "n <= 2", "missing_rate <= 1"]) == []
    assert len(failures(f"(FROM {WEEKS} WHERE FALSE)", "n >= 0")) == 1


def test_the_dbt_gate_passes_its_threshold_on():
    table = "(VALUES (1, 0.9), (1, 0.4), (0, 0.1)) AS t (label, score)"
    gate = package("duckdb").test_gate
    statements = [
        gate(table, command="metrics", require="recall >= 1", threshold=t) for t in (0.3, 0.5)
    ]
    assert [len(duckdb.sql(sql)) for sql in statements] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [({"command": "drfit", "require": "n > 0"}, "`command`"), ({"command": "auc"}, "`require`")],
    ids=name_of,
)
def test_the_dbt_gate_refuses(arguments, said):
    with pytest.raises(CompileError, match=said):
        package("duckdb").test_gate("t", **arguments)


@pytest.mark.parametrize(("command", "flag"), [("gaps", "--by"), ("slices", "--across")])
def test_a_baseline_that_holds_none_of_a_group_is_no_all_clear(cli, command, flag):
    groups = flag, "region", "--baseline", "region = 'north'"
    assert "use gaps with --across" in cli(command, EXAMPLE, "--label", "churned", *groups).err
