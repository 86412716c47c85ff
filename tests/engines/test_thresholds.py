"""--thresholds on every engine: from memory and from a table, run, printed and as a macro."""

import pytest

from evalsql import Predictions
from tests.dbt.jinja import package
from tests.engines.cases import assert_same_from_sql
from tests.engines.servers import ENGINES, TYPES, marks_for, on
from tests.engines.threshold_cases import AT_OWN_THRESHOLDS, BY_SEGMENT, CHOSEN, expected_at_own
from tests.sql.test_plans import EXTREMES, run
from tests.support import assert_same, name_of, query_for, rows

SLOW = ("spark", "trino", "googlesql")


@pytest.mark.parametrize(
    ("server", "command", "arguments", "options"),
    [
        pytest.param(engine, *case, marks=marks_for(engine))
        for engine in (*ENGINES, "googlesql")
        for case in AT_OWN_THRESHOLDS[: 2 if engine in SLOW else None]
    ],
    indirect=["server"],
    ids=name_of,
)
def test_thresholds_in_memory_give_the_reference_answer(server, command, arguments, options):
    given = arguments | {"thresholds": CHOSEN}
    got = rows(server.table, command, given, **server.access, **options)
    assert_same(got, expected_at_own(command, arguments, options))
    if server.dialect == "duckdb":
        printed = query_for(server.table, command, given, **options).sql("duckdb")
        assert_same_from_sql(server.execute(printed), got)


@pytest.mark.parametrize("sort_above", EXTREMES)
@pytest.mark.parametrize(
    ("command", "arguments", "options"),
    [
        ("summary", {"ci": True}, {}),
        ("summary", {}, {"by": "order"}),
        ("summary", {}, {"weight": "weight"}),
        ("drift", {"baseline": "other_id < 30", "across": "order", "bins": 4}, {}),
    ],
    ids=name_of,
)
def test_the_plans_keep_each_decision(duckdb_server, command, arguments, options, sort_above):
    given, access = arguments | {"thresholds": CHOSEN}, duckdb_server.access
    got = run(duckdb_server.table, command, given, options | access, sort_above=sort_above)
    assert_same(got.rows, expected_at_own(command, arguments, options))


@pytest.fixture
def stored(server):
    """The name of a table of the thresholds, beside the predictions."""
    name, types = f"{server.table}_thresholds", TYPES[server.dialect]
    quoted = ".".join(map(server.quote, name.split(".")))
    suffix = {"clickhouse": "ENGINE = Memory", "spark": "USING parquet"}.get(server.dialect, "")
    values = [
        f"({server.literal(key, 'text')}, {server.literal(threshold, 'double')})"
        for key, threshold in BY_SEGMENT.items()
    ]
    server.execute(f"DROP TABLE IF EXISTS {quoted}")
    server.execute(
        f"CREATE TABLE {quoted} (segment {types['text']}, threshold {types['double']}) {suffix}"
    )
    server.execute(f"INSERT INTO {quoted} VALUES {', '.join(values)}")
    if server.dialect == "sqlite":
        server.connection.commit()
    yield name
    server.execute(f"DROP TABLE {quoted}")


@pytest.mark.parametrize("server", [*map(on, ENGINES)], indirect=True)
def test_a_table_gives_the_reference_answer_in_every_form(server, stored):
    given, options = {"thresholds": stored}, {"by": "segment", "total": True}
    got = rows(server.table, "metrics", given, **server.access, **options)
    assert_same(got, expected_at_own("metrics", {}, options))

    options = {"by": "segment"}
    expected = [{k: v for k, v in row.items() if k != "total"} for row in got if not row["total"]]
    printed = query_for(server.table, "metrics", given, **options).sql(server.dialect)
    assert_same_from_sql(server.execute(printed), expected)
    source, table = (".".join(map(server.quote, n.split("."))) for n in (server.table, stored))
    if server.dialect in ("duckdb", "postgres", "trino", "spark"):
        macro = package(server.dialect).metrics(source, thresholds=table, **options)
        assert_same_from_sql(server.execute(macro), expected)


@pytest.mark.parametrize("server", [on("postgres")], indirect=True)
def test_thresholds_chosen_from_a_real_column_reproduce_the_counts(server, tmp_path):
    # As a `real`, 0.7 is a little less than the double 0.7, and so is 0.9.
    server.execute(
        'DROP TABLE IF EXISTS "Ml".reals, "Ml".chosen; '
        'CREATE TABLE "Ml".reals (country text, label int, score real); '
        "INSERT INTO \"Ml\".reals VALUES ('DE', 1, 0.8), ('DE', 1, 0.7), ('DE', 0, 0.7), "
        "('DE', 0, 0.2), ('FR', 1, 0.9), ('FR', 0, 0.7)"
    )
    scored = Predictions("Ml.reals", by="country", **server.access)
    choice = scored.threshold(min_recall=1)
    choice.write(tmp_path / "chosen.csv")
    server.execute(f'CREATE TABLE "Ml".chosen AS {choice.sql("postgres")}')

    def counts(query):
        return [(row["threshold"], row["tp"], row["fp"]) for row in query.run().to_dicts()]

    assert counts(choice) == [(0.7, 2, 1), (0.9, 1, 0)]
    for given in (choice.run(), tmp_path / "chosen.csv", "Ml.chosen"):
        assert counts(scored.metrics(thresholds=given)) == [(0.7, 2, 1), (0.9, 1, 0)]

    flagged = 'SELECT COUNT(*) FROM "Ml".reals JOIN "Ml".chosen USING (country) WHERE score >= '
    assert server.execute(flagged + "threshold") == [(1,)]
    # The cast that the manual gives.
    assert server.execute(flagged + "CAST(threshold AS real)") == [(4,)]
