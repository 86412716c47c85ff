"""The example project under dbt itself, with the package installed from a git URL."""

import json
import shutil
import subprocess
from collections import Counter

import duckdb
import pytest

from tests.engines.cases import CASES, assert_same_from_sql
from tests.engines.servers import POSTGRES_PORT, Server
from tests.support import EXAMPLE, ROOT, rows

pytestmark = pytest.mark.heavy
ONE_PER_COMMAND = list({case[0]: case for case in reversed(CASES)}.values())
SAMPLES = {"duckdb": ONE_PER_COMMAND, "postgres": ONE_PER_COMMAND, "spark": ONE_PER_COMMAND[::4]}


def pytest_generate_tests(metafunc):
    def on(adapter):
        # Spark takes minutes to load the example's seed and build on it.
        is_slow = adapter == "spark" and "built" in metafunc.fixturenames
        marks = [pytest.mark.xdist_group(adapter)] + [pytest.mark.exhaustive] * is_slow
        return pytest.param(adapter, marks=marks)

    metafunc.parametrize("project", [on(each) for each in SAMPLES], indirect=True, scope="module")


class Project:
    def __init__(self, folder, server):
        self.folder = folder
        self.server = server

    def dbt(self, *arguments):
        from dbt.cli.main import dbtRunner

        places = ["--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        return dbtRunner().invoke([*arguments, *places, "--target", self.server.dialect, "--quiet"])

    def succeeds(self, *arguments):
        outcome = self.dbt(*arguments)
        assert outcome.success, outcome.exception or [r.message for r in outcome.result]

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, model, columns="*", order=""):
        schema = "main" if self.server.dialect == "duckdb" else "churn"
        if self.server.dialect == "spark":
            self.server.execute(f"REFRESH TABLE {schema}.{model}")
        return self.server.execute(f"SELECT {columns} FROM {schema}.{model} {order}")


@pytest.fixture(scope="module")
def project(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dbt")
    repository = folder / "evalsql"
    shutil.copytree(ROOT / "sql/dbt", repository / "sql/dbt")
    git = ["git", "-C", repository, "-c", "user.name=tests", "-c", "user.email=tests@example.com"]
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "The package"]):
        subprocess.run([*git, *command], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    leftovers = shutil.ignore_patterns("dbt_packages", "target", "package-lock.yml", "*.duckdb")
    shutil.copytree(ROOT / "examples/dbt", folder / "churn", ignore=leftovers)

    with pytest.MonkeyPatch.context() as patch:
        if request.param == "duckdb":
            connection = duckdb.connect(folder / "churn/warehouse.duckdb")
            server = Server("duckdb", connection, "warehouse.main.scored").load()
        else:
            server = request.getfixturevalue(f"{request.param}_server")
            server.execute("DROP SCHEMA IF EXISTS churn CASCADE")
        patch.chdir(folder / "churn")
        patch.setenv("DO_NOT_TRACK", "1")
        patch.setenv("EVALSQL_GIT_URL", repository.as_uri())
        patch.setenv("EVALSQL_REVISION", commit)
        for name, value in {"PGHOST": "127.0.0.1", "PGPORT": str(POSTGRES_PORT)}.items():
            patch.setenv(name, value)
        installed = Project(folder / "churn", server)
        installed.succeeds("deps")
        yield installed


@pytest.fixture(scope="module")
def built(project):
    project.succeeds("build")


def test_the_example_equals_the_python_api(project, built):
    summary = rows(EXAMPLE, "summary", label="churned", by="region")
    assert_same_from_sql(project.read("region_summary", order="ORDER BY region"), summary)
    compared = rows(EXAMPLE, "compare", label="churned", score=["score", "old_score"])
    assert_same_from_sql(project.read("new_against_old"), compared)


def test_an_incremental_run_takes_in_late_labels_and_new_days(project, built):
    model = (project.folder / "models/daily_counts.sql").read_text()
    seed = "{{ ref('predictions') }}"

    def run_on(label, until, *flags):
        source = f"""(SELECT day, region, score, {label} AS churned FROM {seed}
          WHERE day < DATE '{until}') AS known"""
        project.write("models/daily_counts.sql", model.replace(seed, source))
        project.succeeds("run", "--select", *flags)
        project.write("models/daily_counts.sql", model)

    early = "CASE WHEN day < DATE '2026-02-10' THEN churned END"
    run_on(early, "2026-02-18", "daily_counts", "--full-refresh")
    unlabelled = project.read("daily_counts", "COUNT(DISTINCT period)", "WHERE label IS NULL")
    assert unlabelled == [(8,)]
    # The older days lose their labels here, which would show if they were read again.
    run_on("CASE WHEN day >= DATE '2026-02-10' THEN churned END", "2027-01-01", "daily_counts+")

    weeks = rows(EXAMPLE, "auc", {"ci": True}, label="churned", time="day", every="week")
    assert len(weeks) == 12
    assert_same_from_sql(project.read("weekly_auc", order="ORDER BY period"), weeks)
    months = rows(EXAMPLE, "summary", label="churned", by="region", time="day", every="month")
    assert_same_from_sql(project.read("monthly_summary", order="ORDER BY region, period"), months)


def test_incremental_counts_refuse_two_zones(project, built):
    model = (project.folder / "models/daily_counts.sql").read_text()
    project.write("models/two.sql", model.replace("every=", "timezone='Asia/Tokyo', every="))
    try:
        with pytest.raises(AssertionError, match="the same `timezone`"):
            project.succeeds("run", "--select", "two")
    finally:
        (project.folder / "models/two.sql").unlink()


@pytest.mark.parametrize(
    ("zone", "local"),
    [("Europe/Berlin", ""), ("America/Los_Angeles", ", timezone='Europe/Berlin'")],
)
def test_incremental_counts_of_timestamps_equal_a_full_refresh(
    project, built, monkeypatch, zone, local
):
    dialect = project.server.dialect
    monkeypatch.setenv("PGTZ", zone)
    hooks = [f"SET TIME ZONE '{zone}'"] if dialect == "duckdb" else []
    model = (project.folder / "models/daily_counts.sql").read_text()
    model = f"{{{{ config(pre_hook={hooks}) }}}}" + model.replace(
        "time='day'", f"time='moment'{local}"
    )
    # Each region's rows are within an hour of midnight in UTC, on one side or the other.
    clock = "CASE WHEN region < 'o' THEN ' 00:30:00+00:00' ELSE ' 23:30:00+00:00' END"
    instant = "TIMESTAMP" if dialect == "spark" else "TIMESTAMPTZ"

    def counts_after(label, until, *flags):
        source = f"""(
          SELECT CAST(CAST(day AS VARCHAR(10)) || {clock} AS {instant}) AS moment, region, score,
            {label} AS churned
          FROM {{{{ ref('predictions') }}}} WHERE day < DATE '{until}'
          UNION ALL SELECT CAST('2999-01-01 12:00:00+00:00' AS {instant}), 'west', 0.5, 1
          UNION ALL SELECT NULL, 'west', 0.5, 1
        ) AS known"""
        project.write("models/stamped.sql", model.replace("{{ ref('predictions') }}", source))
        try:
            project.succeeds("run", "--select", "stamped", *flags)
        finally:
            (project.folder / "models/stamped.sql").unlink()
        return Counter(project.read("stamped"))

    counts_after("churned", "2026-01-01", "--full-refresh")
    counts_after("churned", "2026-02-01")
    counts_after("CASE WHEN day <> DATE '2026-01-28' THEN churned END", "2026-03-01")
    # The labels of 28 January are now a month late.
    incremental = counts_after("churned", "2027-01-01")
    assert project.read("stamped", "SUM(count), COUNT(*) - COUNT(label)") == [(3001, 0)]
    assert incremental == counts_after("churned", "2027-01-01", "--full-refresh")


def test_a_repeated_label_stops_counts_and_keeps_what_is_stored(project, built):
    def run_on(keys):
        labels = " UNION ALL ".join(f"SELECT {key} AS id, 1 AS label" for key in keys)
        project.write(
            "models/kept.sql",
            "{{ config(materialized='incremental') }}"
            f"WITH truth AS ({labels}), scored AS (SELECT 1 AS id, 0.5 AS score), "
            "made AS ({{ evalsql.counts('scored', labels='truth', on='id') }}) SELECT * FROM made",
        )
        outcome = project.dbt("run", "--select", "kept")
        (project.folder / "models/kept.sql").unlink()
        return outcome

    assert run_on([1]).success
    (failed,) = run_on([1, 1]).result
    assert failed.status == "error"
    assert "evalsql: faulty input" in failed.message
    assert project.read("kept") == [(1, 0.5, 1)]


def test_every_macro_on_a_source_equals_the_python_api(request, project, duckdb_answer):
    database, schema, table = project.server.table.split(".")
    source = {"name": "raw", "schema": schema, "tables": [{"name": table}]}
    if project.server.dialect != "spark":
        source["database"] = database
    project.write("models/sources.yml", json.dumps({"version": 2, "sources": [source]}))
    cases = SAMPLES[project.server.dialect] if request.config.getoption("--sample") else CASES
    for number, (command, arguments, options) in enumerate(cases):
        call = f"evalsql.{command}(source('raw', '{table}'), **{arguments | options!r})"
        project.write(f"models/case_{number}.sql", f"{{{{ config(tags='case') }}}}{{{{ {call} }}}}")
    project.succeeds("run", "--select", "tag:case")
    for number, case in enumerate(cases):
        (project.folder / f"models/case_{number}.sql").unlink()
        assert_same_from_sql(project.read(f"case_{number}"), duckdb_answer(*case))


def test_the_gate_fails_for_a_bad_model_and_a_third_label_is_found(project, built):
    project.write(
        "models/bad.sql",
        "SELECT region, churned, churned + rule AS three_classes,"
        " CASE WHEN region = 'west' THEN 1 - score ELSE score END AS score"
        " FROM {{ ref('predictions') }}",
    )
    tests = [
        {
            "evalsql.gate": {
                "arguments": {"label": "churned", "by": ["region"], "require": "auc > 0.7"}
            }
        },
        {"evalsql.valid_predictions": {"arguments": {"label": "three_classes", "positive": 1}}},
    ]
    project.write("models/bad.yml", json.dumps({"models": [{"name": "bad", "data_tests": tests}]}))
    outcome = project.dbt("build", "--select", "bad")
    for name in ("bad.sql", "bad.yml"):
        (project.folder / "models" / name).unlink()
    assert not outcome.success
    assert [(each.status, each.failures) for each in outcome.result][1:] == [("fail", 1)] * 2


def test_each_gate_of_the_example_catches_its_fault(project, built):
    # The last week's north has one score. Other weeks lack most labels, all rows or a region.
    broken = "region = 'north' AND day >= DATE '2026-03-23'"
    project.write(
        "models/faulty.sql",
        f"""SELECT day, region, CASE WHEN {broken} THEN 0.99 ELSE score END AS score,
          CASE WHEN day NOT BETWEEN DATE '2026-01-05' AND DATE '2026-01-08' THEN churned END
            AS churned
        FROM {{{{ ref('predictions') }}}}
        WHERE day NOT BETWEEN DATE '2026-02-02' AND DATE '2026-02-08'
          AND NOT (region = 'west' AND day BETWEEN DATE '2026-02-09' AND DATE '2026-02-15')""",
    )
    schema = (project.folder / "seeds/schema.yml").read_text()
    schema = schema.replace("seeds:", "models:").replace("name: predictions", "name: faulty")
    project.write("models/faulty.yml", schema.replace("  name: ", "  name: faulty_"))
    outcome = project.dbt("build", "--select", "faulty")
    for name in ("faulty.sql", "faulty.yml"):
        (project.folder / "models" / name).unlink()
    failures = {each.node.name: each.failures for each in outcome.result if each.status == "fail"}
    gates = ("no_region_is_missing", "no_week_is_missing", "scores_are_stable", "no_week_is_worse")
    assert [failures.pop(f"faulty_{gate}", 0) for gate in gates] == [1] * 4
    # The weekly gate: excluded_rate in the first week, and auc in the last.
    assert list(failures.values()) == [2]


def test_being_listed_in_a_second_model_is_the_label(project, built):
    numbered = (
        "SELECT ROW_NUMBER() OVER (ORDER BY score, old_score, day, region) AS id, churned, score"
    )
    table = "{{ config(materialized='table', tags='joined') }}"
    models = {
        "numbered": f"{table} {numbered} FROM {{{{ ref('predictions') }}}}",
        "left_us": f"{table} SELECT id FROM {{{{ ref('numbered') }}}} WHERE churned = 1",
        "joined": table + "{{ evalsql.auc(ref('numbered'), labels=ref('left_us'), on='id', "
        "unlabelled='negative') }}",
    }
    for name, sql in models.items():
        project.write(f"models/{name}.sql", sql)
    project.succeeds("run", "--select", "tag:joined")
    for name in models:
        (project.folder / f"models/{name}.sql").unlink()
    assert_same_from_sql(project.read("joined"), rows(EXAMPLE, "auc", label="churned"))


def test_counts_are_not_read_without_their_count(project, built):
    project.write("models/uncounted.sql", "{{ evalsql.auc(ref('daily_counts')) }}")
    outcome = project.dbt("run", "--select", "uncounted")
    (project.folder / "models/uncounted.sql").unlink()
    assert "looks like a table of counts" in outcome.result[0].message


def test_a_bad_argument_is_a_compile_error(project):
    project.write("models/misspelt.sql", "{{ evalsql.auc('t', lable='y') }}")
    outcome = project.dbt("parse")
    (project.folder / "models/misspelt.sql").unlink()
    assert "Compilation Error" in str(outcome.exception)
    assert "unknown argument `lable`" in str(outcome.exception)


def test_every_macro_and_argument_is_documented(project):
    macros = project.dbt("parse").result.macros
    for name in ("auc", "summary", "threshold", "test_gate", "test_valid_predictions"):
        macro = macros[f"macro.evalsql.{name}"]
        assert macro.description
        assert macro.arguments
        assert all(argument.description for argument in macro.arguments)
