"""Every plan is forced, and must give what the plainest one gives."""

import duckdb
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from evalsql import Predictions
from evalsql._sql import templates
from evalsql._statement import plans as _plans
from tests.support import (
    EVERY_COMMAND,
    EXAMPLE,
    assert_same,
    close,
    name_of,
    row,
    rows,
    scores_for,
    synthetic,
)

FROM_RUNNING_COUNTS = [
    each
    for each in EVERY_COMMAND
    if each[0] not in ("confusion", "metrics", "compare") and each[1] != {"bins": 10}
]
AREAS = [each for each in EVERY_COMMAND if each[0] in ("auc", "summary", "check")]
COMPARE = [("compare", {})]
# A plan, the commands that it serves, and the options that it is chosen with.
PLANS = {
    "running_counts.ranged": (FROM_RUNNING_COUNTS, [{"by": "segment", "weight": "weight"}]),
    "running_counts.streamed": (FROM_RUNNING_COUNTS, [{"weight": "weight"}]),
    "segments.ranked": (AREAS, [{}, {"by": "segment"}]),
    "score_sums.midranks": ([("auc", {})], [{}, {"by": "segment", "score": ["score", "wild"]}]),
    "cases.counted": ([*AREAS, ("roc", {}), ("metrics", {})], [{"by": "segment"}]),
    "placements.ranked": (COMPARE, [{}, {"by": "segment"}]),
    "placements.joined": (COMPARE, [{}, {"count": "cases"}, {"weight": "weight"}]),
}


def awkward():
    """Ties, missing values, zero weights, a one-class group and a group that is all left out."""
    data = synthetic(1).astype({"label": float})
    data.loc[20:23, "score"] = np.nan
    data.loc[30:33, ["label", "segment"]] = [np.nan, "left out"]
    data.loc[40:43, ["label", "segment"]] = [0, None]
    data.loc[50:53, "weight"] = 0
    data.loc[60, "rival"] = np.nan
    data["wild"] = np.sinh(700 * (2 * data.score - 1))
    data.loc[70:75, "wild"] = [np.inf, -np.inf, 0, 1, -1, 1e-310]
    return data


def force(monkeypatch, file):
    choose = _plans.choose
    monkeypatch.setattr(
        _plans, "choose", lambda *given: [*choose(*given), (file.split(".")[0], file)]
    )


@pytest.mark.parametrize(
    ("file", "command", "arguments", "options"),
    [
        (file, *command, o)
        for file, (commands, options) in PLANS.items()
        for command in commands
        for o in options
    ],
    ids=name_of,
)
def test_a_plan_gives_the_plain_answer(monkeypatch, file, command, arguments, options):
    options = {"score": scores_for(command)} | options
    expected = rows(awkward(), command, arguments, **options)
    force(monkeypatch, file)
    query = getattr(Predictions(awkward(), **options), command)(**arguments)
    assert file.replace(".", "_") in query.sql()
    assert_same(query.run().to_dicts(), expected)


@pytest.mark.parametrize("file", ["running_counts.ranged", "running_counts.streamed"])
def test_scores_of_any_size_keep_their_order(monkeypatch, file):
    expected = rows(awkward(), "roc", score="wild")
    force(monkeypatch, file)
    assert_same(rows(awkward(), "roc", score="wild"), expected)


def oddly_set():
    settings = {
        "default_order": "desc",
        "default_null_order": "NULLS_FIRST",
        "default_collation": "nocase",
        "preserve_insertion_order": False,
        "integer_division": True,
        "ieee_floating_point_ops": False,
    }
    return duckdb.connect(config=settings)


@pytest.mark.parametrize(("command", "arguments"), EVERY_COMMAND, ids=name_of)
def test_a_connections_settings_change_no_result(command, arguments):
    data = awkward().replace({"segment": {"b": "A"}})
    connection = oddly_set().register("t", data)
    options = {"score": scores_for(command), "by": "segment"}
    expected = rows(data, command, arguments, **options)
    assert_same(rows("t", command, arguments, connection=connection, **options), expected)


@pytest.mark.parametrize("file", PLANS)
def test_a_sessions_settings_change_nothing(monkeypatch, file):
    connection = oddly_set()
    connection.register("t", awkward())
    command = "compare" if file.startswith("placements") else "auc"
    expected = rows(awkward(), command, score=scores_for(command))
    force(monkeypatch, file)
    assert_same(rows("t", command, connection=connection, score=scores_for(command)), expected)


def test_every_stand_in_is_tested():
    stand_ins = {path.stem for path in (templates.SQL_FOLDER / "steps").glob("*.*.sql")}
    # These are not faster ways to the same rows, or are tested through the option that picks them.
    assert stand_ins - set(PLANS) == {
        "predictions.binned",
        "predictions.guarded",
        "predictions.narrowed",
        "score_bins.quantile",
        "cases.banded",
        "cases.histogram",
        "bands.joined",
        "bands.searched",
    }


@pytest.mark.parametrize(
    ("digits", "options", "chosen"),
    [
        (12, {}, "score_sums_midranks"),
        (3, {}, "cases_counted"),
        (3, {"by": "shop"}, "score_sums_midranks"),
        (12, {"weight": "weight"}, "running_counts_streamed"),
    ],
    ids=name_of,
)
def test_the_plan_follows_the_data(digits, options, chosen):
    data = synthetic(2, size=150_000)
    data = data.assign(score=data.score.round(digits), shop=data.index % 50)
    assert chosen in Predictions(data, **options).auc().sql()
    first = data[data.shop == 0] if "by" in options else data
    expected = roc_auc_score(
        first.label, first.score, sample_weight=first.get(options.get("weight"))
    )
    assert rows(data, "auc", **options)[0]["auc"] == close(expected)


@pytest.mark.parametrize(
    ("bins", "highest", "narrowed"),
    [(65_536, 2, True), (65_537, 2, False), (65_536, np.inf, False)],
)
@pytest.mark.parametrize("flipped", [False, True])
def test_bins_are_narrowed_where_they_fit(bins, highest, narrowed, flipped):
    # Two decimals put each score in a bin of its own, so the binned AUC is the exact one.
    data = synthetic(3, size=150_000).round({"score": 2})
    data.loc[:999, "score"] = 2
    expected = roc_auc_score(data.label[10:], -data.score[10:] if flipped else data.score[10:])
    data["score"] = data.score.replace(2, highest).mask(data.index < 10)
    query = Predictions(data, lower_is_positive=flipped).auc(bins=bins)
    assert ("predictions_narrowed" in query.sql()) == narrowed
    (got,) = query.run().to_dicts()
    assert (got["auc"], got["n_excluded"]) == (close(expected), 10)


def test_work_past_the_memory_limit_spills_and_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    # The positives are the odd numbers, so each beats one more negative than the one before.
    half = 2_000_000
    query = f"SELECT range % 2 AS label, range AS score FROM range({2 * half})"
    got = row(None, "auc", query=query, memory_limit="80MB", threads=1)
    assert got["auc"] == (half + 1) / (2 * half)
    assert list(tmp_path.iterdir()) == []


def test_many_thresholds_read_the_table_once():
    sql = Predictions(EXAMPLE, label="churned").metrics([n / 20 for n in range(20)]).sql()
    assert (sql.count(EXAMPLE.name), sql.count("FROM evalsql_predictions\n")) == (1, 1)
