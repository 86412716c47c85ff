"""Input that the options would misread is refused, with the way out."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pytest
from deltalake import write_deltalake

from evalsql import EvalSQLWarning, InputError, OptionError, Predictions
from tests.dbt.jinja import CompileError, package
from tests.support import row

# By hand: the positives win 3 * 4 + 3 * 1 + 1 * 4 of 4 * 5 pairs, and 3 of 4 if rows are cases.
COUNTS = pd.DataFrame({"label": [1, 1, 0, 0], "score": [0.9, 0.3, 0.1, 0.4], "count": [3, 1, 4, 1]})
ORDERS = pd.DataFrame({"id": [1, 2, 3, 4], "score": [0.9, 0.3, 0.1, 0.4]})


@pytest.fixture(params=["file", "frame", "index", "arrow", "delta", "database"])
def stored(request, tmp_path):
    def store(frame):
        if request.param == "database":
            with closing(sqlite3.connect(tmp_path / "db.sqlite")) as connection:
                frame.to_sql("t", connection, index=False)
            return {"source": "t", "connection": f"sqlite:///{tmp_path}/db.sqlite"}
        frame.to_csv(tmp_path / "t.csv", index=False)
        write_deltalake(tmp_path / "delta", frame)
        forms = {"file": tmp_path / "t.csv", "delta": tmp_path / "delta", "frame": frame}
        forms |= {"arrow": pa.table(frame), "index": frame.set_index(list(frame)[1:])}
        return {"source": forms[request.param]}

    return store


def auc(given, **options):
    return Predictions(**given, **options).auc().run().item("auc")


def test_counts_need_count(stored):
    given = stored(COUNTS)
    with pytest.raises(OptionError, match="Add count='count'"):
        auc(given, where="count > 0")
    assert auc(given, count="count") == pytest.approx(19 / 20)
    assert auc(given, column="other=count") == 0.75


def test_counts_need_their_weight_and_model(stored):
    given = stored(COUNTS.assign(weight=2.0, model="a"))
    with pytest.raises(OptionError, match="without its weight and model"):
        auc(given, count="count")
    with pytest.raises(OptionError, match="without its model"):
        auc(given, count="count", weight="weight")
    for way in ({"by": "model"}, {"where": "model = 'a'"}):
        assert auc(given, count="count", weight="weight", **way) == pytest.approx(19 / 20)


@pytest.mark.parametrize("values", [[1, 1, 0], ["Yes", "yes", "no"], [True, None, False]])
def test_a_label_under_another_name_is_not_passed_over(values):
    labels = pd.DataFrame({"id": [1, 2, 3], "verdict": values})
    with pytest.raises(InputError, match="'verdict' holds"):
        row(ORDERS, "auc", labels=labels, on="id", unlabelled="negative")


def test_a_label_under_another_name_in_a_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db.sqlite")) as connection:
        ORDERS.to_sql("orders", connection, index=False)
        pd.DataFrame({"id": [1, 3], "fraud": [1, 0]}).to_sql("checked", connection, index=False)
    joined = {"labels": "checked", "on": "id", "unlabelled": "negative"}
    with pytest.raises(InputError, match="'fraud' holds"):
        row("orders", "auc", connection=f"sqlite:///{tmp_path}/db.sqlite", **joined)


def test_a_list_of_positives_may_have_other_columns():
    labels = pd.DataFrame({"id": [1, 2], "amount": [30, 45], "reason": ["lost", "stolen"]})
    with pytest.warns(EvalSQLWarning, match="every row that it lists"):
        assert row(ORDERS, "auc", labels=labels, on="id", unlabelled="negative")["auc"] == 0.75


def test_a_path_that_crosses_a_list(saved):
    cases = [{"label": 1, "out": {"votes": [{"p": 0.9}]}}]
    for source in (saved(json.dumps(cases), "cases.json"), pa.Table.from_pylist(cases)):
        with pytest.raises(InputError, match=r"crosses the list 'out.votes'.*out.votes\[0\].p"):
            row(source, "auc", score="out.votes.p")


def test_arff(cli, saved):
    file = saved("@relation r\n@attribute label {0,1}\n@data\n1\n", "cases.arff")
    assert cli("auc", file).is_refusal("ARFF, which is not supported")


def test_athenas_limit_is_in_bytes():
    def printed(letter, dialect):
        return Predictions("t", where=f"note <> '{letter * 140_000}'").auc().sql(dialect)

    assert printed("e", "athena")
    assert printed("é", "trino")
    with pytest.raises(OptionError, match="262,144 bytes"):
        printed("é", "athena")
    with pytest.raises(CompileError, match="262,144 bytes"):
        package("athena").auc("t", where=f"note <> '{'€' * 90_000}'")
