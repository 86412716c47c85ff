"""The plans that count or rank a warehouse's scores as they are stored, before converting them."""

import pytest

from tests import reference
from tests.engines import data
from tests.engines.servers import on
from tests.sql.test_plans import EXTREMES, run
from tests.support import assert_same, name_of

MANY_SCORES, FEW_SCORES = EXTREMES
FLOATS = ["score", "extreme", "single", "tiny"]


@pytest.mark.parametrize("server", [*map(on, ("postgres", "clickhouse"))], indirect=True)
@pytest.mark.parametrize(
    ("score", "sort_above", "plans"),
    [
        *((score, MANY_SCORES, {"stored_ranks"}) for score in FLOATS),
        *((score, FEW_SCORES, {"counted_cases", "counted_scores"}) for score in FLOATS),
        ("rating", MANY_SCORES, {"counted_cases", "counted_scores"}),
        ("money", MANY_SCORES, {"counted_cases"}),
    ],
    ids=lambda value: "+".join(sorted(value)) if isinstance(value, set) else None,
)
@pytest.mark.parametrize(
    "options", [{}, {"by": "segment", "total": True, "lower_is_positive": True}], ids=name_of
)
def test_the_chosen_plan_gives_the_reference_answer(server, score, sort_above, plans, options):
    options = options | {"score": score}
    got = run(server.table, "auc", {}, options | server.access, sort_above=sort_above)
    assert_same(got.rows, reference.expected_rows(data.table(), "auc", {}, options))
    assert got.plans == plans
