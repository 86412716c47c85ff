"""A report's figures are the same on every engine."""

import pytest

from tests.report.gathered import gathered
from tests.support import assert_same, name_of


@pytest.mark.parametrize(
    "options", [{"by": "segment"}, {"score": "rating", "weight": "weight"}], ids=name_of
)
def test_same_figures(server, duckdb_server, options):
    (expected,) = gathered(duckdb_server.table, **duckdb_server.access, **options).models
    (got,) = gathered(server.table, **server.access, **options).models
    assert_same([got.summary, *got.steps], [expected.summary, *expected.steps])
    assert_same(got.calibration, expected.calibration)
    if got.groups:
        assert_same(got.groups.shown.rows, expected.groups.shown.rows)
