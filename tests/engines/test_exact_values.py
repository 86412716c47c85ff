"""Values that an engine would merge or split, unless the first step reads them with care."""

import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evalsql import Predictions
from tests.engines.servers import TYPES, on
from tests.support import rows

on_both_mysqls = pytest.mark.parametrize("server", [on("mysql"), on("mysql8")], indirect=True)
with_nan = pytest.mark.parametrize(
    "server", [*map(on, ("duckdb", "postgres", "clickhouse", "spark", "trino"))], indirect=True
)


def stored(server, columns, values):
    """A table beside the server's own, from rows written in SQL."""
    table = ".".join([*server.table.split(".")[:-1], "exact_values"])
    quoted = ".".join(map(server.quote, table.split(".")))
    suffix = {"clickhouse": "ENGINE = Memory", "spark": "USING parquet"}.get(server.dialect, "")
    server.execute(f"DROP TABLE IF EXISTS {quoted}")
    server.execute(f"CREATE TABLE {quoted} ({columns}) {suffix}")
    server.execute(f"INSERT INTO {quoted} VALUES ({'), ('.join(values)})")
    return table


def answers(server, table, command="auc", **options):
    """The rows of a run, which SQL printed without a connection must give too."""
    ran = rows(table, command, **server.access, **options)
    printed = server.execute(getattr(Predictions(table, **options), command)().sql(server.dialect))
    return ran, [dict(zip(ran[0], row, strict=True)) for row in printed]


@on_both_mysqls
@pytest.mark.parametrize("positive", [1, True, 0])
def test_bit_label(server, positive):
    table = stored(server, "label BIT(1), score DOUBLE", ["0, 1", "1, 2", "0, 3", "1, 4", "1, 5"])
    for (row,) in answers(server, table, positive=positive):
        assert row["auc"] == pytest.approx(5 / 6 if positive else 1 / 6)


@on_both_mysqls
@pytest.mark.parametrize(
    "source",
    [
        "SELECT label, score, label AS guess FROM exact_values",
        "SELECT DISTINCT label, score, label AS guess FROM exact_values",
        "SELECT score, label, UNHEX(CONCAT('0', label + 0)) AS guess FROM exact_values",
    ],
)
def test_bit_and_binary_predictions(server, source):
    stored(server, "label BIT(1), score DOUBLE", ["0, 1", "1, 2", "1, 3"])
    (row,) = rows(None, "metrics", query=source, prediction="guess", **server.access)
    assert (row["tp"], row["tn"], row["fp"], row["fn"]) == (2, 1, 0, 0)


@on_both_mysqls
@pytest.mark.parametrize("type_", ["DOUBLE", "FLOAT"])
@pytest.mark.parametrize("command", ["auc", "summary"])
def test_minus_zero_ties_with_zero(server, command, type_):
    table = stored(server, f"label INT, score {type_}", ["0, -0e0", "1, 0e0", "0, -1", "1, 1"])
    for (row,) in answers(server, table, command):
        assert row["auc"] == 0.875


@on_both_mysqls
def test_an_accent_makes_another_label(server):
    table = stored(server, "label TEXT, score INT", ["'e', 1", "'é', 2", "'E', 3", "'É', 4"])
    for (row,) in answers(server, table, positive="é"):
        assert row["auc"] == 0.75


@on_both_mysqls
@pytest.mark.parametrize("type_", ["VARCHAR(3000)", "TEXT", "BLOB"])
def test_keys_that_differ_only_far_in(server, type_):
    cases = ["a", 0, 1], ["b", 1, 2], ["a", 1, 3], ["b", 0, 4], ["a", 1, 5], ["b", 0, 6]
    values = [f"'{'x' * 2000}{end}', {label}, {score}" for end, label, score in cases]
    table = stored(server, f"path {type_}, label INT, score INT", values)
    for answer in answers(server, table, by="path"):
        assert [row["auc"] for row in sorted(answer, key=lambda row: row["path"])] == [1, 0]


BANDS = [1.5, 1.5, math.nan, math.nan, None, None]
LABELS = [0, 1, 0, 1, 0, 1]


@with_nan
@pytest.mark.parametrize("kind", ["double", "real"])
def test_nan_and_null_keys_are_one_group(server, kind):
    values = [f"{server.literal(band, kind)}, {n % 2}, {n}" for n, band in enumerate(BANDS)]
    table = stored(server, f"band {TYPES[server.dialect][kind]}, label INT, score INT", values)
    ran, printed = answers(server, table, by="band")
    # PostgreSQL's printed SQL leaves a key as it is, so that a filter on it can use an index.
    for answer in [ran] if server.dialect == "postgres" else [ran, printed]:
        assert [(row["band"], row["auc"]) for row in answer] == [(1.5, 1), (None, 0.75)]


@with_nan
def test_the_text_nan_is_a_key_of_its_own(server):
    values = ["'NaN', 0, 1", "'NaN', 1, 2", "NULL, 1, 3", "NULL, 0, 4"]
    table = stored(server, f"name {TYPES[server.dialect]['text']}, label INT, score INT", values)
    for answer in answers(server, table, by="name"):
        assert [(row["name"], row["auc"]) for row in answer] == [("NaN", 1), (None, 0)]


@pytest.mark.parametrize("server", [on("clickhouse")], indirect=True)
def test_a_key_whose_type_has_no_null(server):
    table = stored(server, "tags Array(INT), label INT, score INT", ["[7], 0, 1", "[7], 1, 2"])
    ((tags, *_, auc, _),) = server.execute(Predictions(table, by="tags").auc().sql("clickhouse"))
    assert (str(tags), auc) == ("[7]", 1)


def test_nan_and_null_keys_of_a_parquet_file(tmp_path):
    path = tmp_path / "scores.parquet"
    pq.write_table(pa.table({"band": BANDS, "label": LABELS, "score": range(6)}), path)
    answer = rows(path, "auc", by="band")
    assert [(row["band"], row["auc"]) for row in answer] == [(1.5, 1), (None, 0.75)]


@pytest.mark.parametrize("kind", ["real", "double"])
def test_half_stars_are_the_same_classes_in_any_type(server, kind):
    columns = f"label DECIMAL(2, 1), said {TYPES[server.dialect][kind]}"
    table = stored(server, columns, ["0.5, 0.5", "2.5, 2.5", "2.5, 3.0", "3.0, 3.0"])
    for got in answers(server, table, "metrics", multiclass=True, prediction="said"):
        assert [(row["class"], row["tp"]) for row in got] == [("0.5", 1), ("2.5", 1), ("3", 1)]


def test_codes_keep_their_zeros_and_no_answer_is_wrong(server):
    text = TYPES[server.dialect]["text"]
    values = ["'010', '010'", "'10', '010'", "'10', '10.0'", "'10', 'None'", "'010', ''"]
    table = stored(server, f"label {text}, said {text}", values)
    for got in answers(server, table, "metrics", multiclass=True, prediction="said"):
        counts = [(row["class"], row["tp"], row["fp"], row["fn"]) for row in got]
        assert counts == [("010", 1, 1, 1), ("10", 1, 0, 2)]


def test_printed_sql_blanks_the_groups_with_tags_stripped_codes_or_free_text(server):
    kinds = TYPES[server.dialect]
    values = ["1, 'a', 'a'", "1, 'b', 'a'", "1, 'a, TX', 'a, TX'", "2, 'a; b|a', 'a'"]
    values += ["3, '010', '10'", "4, '[c, d]', 'a'", *(f"5, 'a', 'no {at}'" for at in range(7))]
    columns = f"shop {kinds['int']}, label {kinds['text']}, said {kinds['text']}"
    options = {"multiclass": True, "prediction": "said", "by": "shop"}
    query = Predictions(stored(server, columns, values), **options).summary(metric="macro_f1")
    got = server.execute(query.sql(server.dialect))
    assert [row[1] for row in got] == [3, 0, 0, 0, 0]
