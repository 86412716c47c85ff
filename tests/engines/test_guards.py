"""What printed SQL makes of its input on each engine, with no check before it."""

import pytest

from tests.engines.cases import assert_same_from_sql
from tests.engines.servers import ENGINES, on
from tests.support import query_for

BLANKED = {"auc": [(0, 14, None, None, None, None)], "roc": [(None,) * 7], "calibration": []}


@pytest.fixture(params=[on(engine) for engine in (*ENGINES, "googlesql")])
def server(request):
    return request.getfixturevalue(f"{request.param}_server")


def test_a_boolean_label_needs_no_positive(server, duckdb_answer):
    sql = query_for(server.table, "auc", label="flag").sql(server.dialect)
    assert_same_from_sql(server.execute(sql), duckdb_answer("auc", {}, {}))


@pytest.mark.parametrize("command", BLANKED)
def test_a_fault_blanks_only_its_group(server, duckdb_answer, command):
    """Row 25 is one of 14 in the segment 'A', which some collations take for 'a'."""
    spoilt = {"column": "spoilt=CASE WHEN id = 25 THEN 2 ELSE label END", "label": "spoilt"}
    sql = query_for(server.table, command, by="segment", **spoilt).sql(server.dialect)
    got, clean = server.execute(sql), duckdb_answer(command, {}, {"by": "segment"})
    assert [tuple(row[1:]) for row in got if row[0] == "A"] == BLANKED[command]
    assert_same_from_sql(
        [row for row in got if row[0] != "A"], [row for row in clean if row["segment"] != "A"]
    )


def test_a_faulty_group_has_one_row_that_fails_a_gate_on_its_bins(server):
    spoilt = {"column": "spoilt=CASE WHEN id = 25 THEN 2 ELSE label END", "label": "spoilt"}
    query = query_for(server.table, "calibration", {"require": "n >= 0"}, by="segment", **spoilt)
    got = [tuple(row[1:]) for row in server.execute(query.sql(server.dialect)) if row[0] == "A"]
    assert got == [(None, None, None, 0, None, None, False)]
