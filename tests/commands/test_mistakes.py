"""The list of the worst wrong cases."""

import duckdb
import pytest

from evalsql import InputError, OptionError, Predictions
from tests.support import rows

SCORED = {
    "id": [10, 9, 3, 4, 5, 6, 7],
    "label": [0, 0, 0, 1, 1, 1, None],
    "score": [0.9, 0.9, 0.6, 0.4, 0.1, 0.7, 0.99],
}


def ids(source=SCORED, arguments=None, **options):
    return [
        r["id"] for r in rows(source, "mistakes", {"show": "id", **(arguments or {})}, **options)
    ]


def test_false_positives_come_first_and_ties_go_by_value():
    assert ids() == [9, 10, 3, 5, 4]
    assert ids(arguments={"limit": 1}) == [9, 5]


def test_low_scores_may_mean_positive():
    assert ids(lower_is_positive=True, positive=0) == [5, 4, 9, 10, 3]


def test_equal_rows_are_each_listed_in_printed_sql_too():
    connection = duckdb.connect()
    connection.execute(
        "CREATE TABLE t AS FROM (VALUES ('a', 'b'), ('a', 'b'), ('b', 'B')) v(label, said)"
    )
    options = {"multiclass": True, "prediction": "said"}
    printed = Predictions("t", **options).mistakes().sql("duckdb")
    assert connection.sql(printed).fetchall() == [("a", "b", None)] * 2
    assert len(rows("t", "mistakes", connection=connection, **options)) == 2


@pytest.mark.parametrize("row", ["(2, 0.5)", "(1, 7.0)"], ids=["a third label", "no probability"])
def test_a_faulty_table_does_not_pass_for_flawless_in_printed_sql(row):
    connection = duckdb.connect()
    connection.execute(f"CREATE TABLE t AS FROM (VALUES (0, 0.1), (1, 0.9), {row}) v(label, score)")
    printed = Predictions("t").mistakes().sql("duckdb")
    assert connection.sql(printed).fetchall() == [(None, None, None)]


def test_ratings_have_no_default_threshold():
    with pytest.raises(InputError, match="threshold"):
        ids(score="id")


def test_it_is_no_gate():
    with pytest.raises(OptionError, match="no gate"):
        Predictions(SCORED).mistakes().require("score < 1")


def test_the_terminal_shortens_text_and_files_keep_it(cli, saved):
    text = "=1+1 \x1b[31m[bold] | <b>two\nlines " + "and more " * 30 + "words"
    path = saved(f'text,label,score\n"{text}",0,0.75\nright,1,0.9\n')

    shown = cli("mistakes", path, "--show", "text").out.splitlines()

    assert max(map(len, shown)) == 80
    assert shown[2].startswith("=1+1 \\x1b[31m[bold] | <b>two\\nlines and")
    assert shown[2].endswith("…  negative  positive   0.7500")
    assert cli("mistakes", path, "--show", "text", "--format", "json").rows[0]["text"] == text


def test_a_flawless_model_is_told_so(cli, saved):
    assert cli("mistakes", saved("label,score\n0,0.1\n1,0.9\n")).out == "No mistakes.\n"
