"""A stratum with no label, on every engine: named in a run, and blank in printed SQL."""

import pytest

from tests.engines.servers import ENGINES, on
from tests.support import query_for


@pytest.fixture(params=[on(engine) for engine in (*ENGINES, "googlesql")])
def server(request):
    return request.getfixturevalue(f"{request.param}_server")


@pytest.mark.parametrize(
    "options",
    [
        {"label": "outcome", "positive": "yes"},
        {"label": "animal", "prediction": "answer", "multiclass": True},
    ],
    ids=["two classes", "more"],
)
def test_only_its_own_group_is_blank(server, options):
    """The one row of the segment `left out` that is kept has an `order` of 1."""
    given = options | {"strata": "segment", "by": "order", "where": "id < 64"}
    asked = {"metric": "accuracy", "require": "n >= 0"}
    result = query_for(server.table, "summary", asked, **server.access, **given).run()
    assert "NULL: order = '1', segment = 'left out'." in " ".join(result.warnings)
    printed = server.execute(query_for(server.table, "summary", asked, **given).sql(server.dialect))
    for found in ([each.values() for each in result.to_dicts()], printed):
        seen = [(order, n > 0, value is not None, bool(ok)) for order, n, value, ok in found]
        assert seen == [(0, True, True, True), (1, False, False, False)]
