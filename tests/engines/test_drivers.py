"""Each driver's transactions, settings, types and way to cancel, on tables of these tests' own."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import duckdb
import pytest
import sqlalchemy

from evalsql import EngineError, Predictions
from evalsql._sql.dialects import DIALECTS
from tests.engines.servers import MARIADB_URL, POSTGRES_PORT, POSTGRES_URL, TRINO_URL
from tests.support import TEXTBOOK, row, rows

POSTGRES_DRIVERS = ["psycopg", "psycopg2", "pg8000", "adbc"]
MYSQL_DRIVERS = ["pymysql", "mariadb"]
CASES = "(0, 0.1), (1, 0.2), (0, 0.3), (1, 0.4)"


def connect(driver, autocommit=False):
    if driver in MYSQL_DRIVERS:
        address = {"host": "127.0.0.1", "port": 33069, "user": "root", "database": "evalsql"}
        return closing(__import__(driver).connect(**address, autocommit=autocommit))
    url = POSTGRES_URL.replace("+psycopg", "")
    if driver == "adbc":
        from adbc_driver_postgresql import dbapi

        return closing(dbapi.connect(url, autocommit=autocommit))
    if driver == "pg8000":
        connection = __import__(driver).connect("postgres", "127.0.0.1", port=POSTGRES_PORT)
    else:
        connection = __import__(driver).connect(url)
    connection.autocommit = autocommit
    return closing(connection)


def execute(connection, sql):
    with closing(connection.cursor()) as cursor:
        cursor.execute(sql)
        return [tuple(each) for each in cursor.fetchall()] if cursor.description else []


@contextmanager
def own_table(driver, columns="label INT, score FLOAT8", values=CASES):
    name = f"t{uuid.uuid4().hex}"
    with connect("pymysql" if driver in MYSQL_DRIVERS else "psycopg", True) as admin:
        execute(admin, f"CREATE TABLE {name} ({columns})")
        try:
            execute(admin, f"INSERT INTO {name} VALUES {values}")
            yield name, admin
        finally:
            execute(admin, f"DROP TABLE {name}")


@pytest.mark.heavy
@pytest.mark.parametrize("driver", POSTGRES_DRIVERS + MYSQL_DRIVERS)
def test_a_failed_statement_leaves_the_transaction_as_found(driver):
    with own_table(driver) as (table, admin), connect(driver) as connection:
        connection.rollback()
        with pytest.raises(EngineError, match="absent"):
            row("absent", "auc", connection=connection)
        assert row(table, "summary", connection=connection)["auc"] == 0.75
        # A transaction left open would still hold its lock.
        lock = "LOCK TABLES {} WRITE NOWAIT" if driver in MYSQL_DRIVERS else "BEGIN; LOCK {} NOWAIT"
        execute(admin, lock.format(table))
        execute(admin, "UNLOCK TABLES" if driver in MYSQL_DRIVERS else "COMMIT")
        execute(connection, f"INSERT INTO {table} VALUES (1, 0.9)")
        if driver != "adbc":  # It refuses to return to a savepoint after an error.
            with pytest.raises(EngineError, match="absent"):
                row("absent", "auc", connection=connection)
        assert row(table, "auc", connection=connection)["n"] == 5
        connection.rollback()
        assert row(table, "auc", connection=connection)["n"] == 4


@pytest.mark.heavy
@pytest.mark.parametrize("autocommit", [False, True])
@pytest.mark.parametrize("driver", POSTGRES_DRIVERS)
def test_postgres_settings_change_no_result(driver, autocommit):
    values = r"('a\b', 0.5000001, 0.1), ('no', 0.5000002, 0.30000000000000004)"
    with (
        own_table(driver, "label TEXT, score REAL, exact FLOAT8", values) as (table, _),
        connect(driver, autocommit) as connection,
    ):
        execute(connection, "SET extra_float_digits = 0")
        execute(connection, "SET standard_conforming_strings = off")
        options = {"connection": connection, "positive": r"a\b"}
        assert row(table, "auc", **options)["auc"] == 0
        curve = rows(table, "roc", score="exact", **options)
        assert 0.1 + 0.2 in [point["threshold"] for point in curve]
        assert execute(connection, "SELECT current_setting('extra_float_digits')") == [("0",)]


@pytest.mark.heavy
@pytest.mark.parametrize("driver", MYSQL_DRIVERS)
def test_a_select_limit_cuts_no_result_short(driver):
    with own_table(driver) as (table, _), connect(driver) as connection:
        whole = rows(table, "roc", connection=connection)
        execute(connection, "SET sql_select_limit = 1")
        assert rows(table, "roc", connection=connection) == whole
        assert execute(connection, "SELECT @@sql_select_limit") == [(1,)]


@pytest.mark.heavy
def test_redshift_through_a_postgres_url(monkeypatch):
    def refuse(*_):
        raise RuntimeError('unrecognized configuration parameter "standard_conforming_strings"')

    monkeypatch.setattr("sqlalchemy.dialects.postgresql.base.PGDialect.initialize", refuse)
    # PostgreSQL stands in for Redshift, so it gets its own SQL under that name.
    monkeypatch.setitem(DIALECTS, "redshift", replace(DIALECTS["postgres"], name="redshift"))
    url = f"{POSTGRES_URL}?options=-cextra_float_digits%3D0"
    with own_table("psycopg", values="(0, 0.1), (1, 0.30000000000000004)") as (table, _):
        with pytest.raises(EngineError, match="dialect='redshift'"):
            rows(table, "roc", db=url)
        curve = rows(table, "roc", db=url, dialect="redshift")
    assert 0.1 + 0.2 in [point["threshold"] for point in curve]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("driver", "url", "account"),
    [("psycopg", POSTGRES_URL, "{} LOGIN"), ("pymysql", MARIADB_URL, "{}@'127.0.0.1'")],
)
def test_grants_on_only_some_columns(driver, url, account):
    columns, values = "label INT, score FLOAT8, salary INT", CASES.replace(")", ", 1)")
    with own_table(driver, columns, values) as (table, admin):
        user = account.format(table).split()[0]
        execute(admin, f"CREATE USER {account.format(table)}")
        try:
            execute(admin, f"GRANT SELECT (label, score) ON {table} TO {user}")
            url = sqlalchemy.make_url(url).set(username=table)
            assert row(table, "auc", db=url)["auc"] == 0.75
            with pytest.raises(EngineError, match="denied"):
                row(table, "auc", db=url, by="salary")
        finally:
            execute(admin, f"REVOKE SELECT (label, score) ON {table} FROM {user}")
            execute(admin, f"DROP USER {user}")


@pytest.mark.heavy
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "pg8000"])
@pytest.mark.parametrize(
    ("type_", "keys"),
    [
        ("inet", ["10.0.0.1", "10.0.0.2"]),
        ("cidr", ["10.0.0.0/8", "11.0.0.0/8"]),
        ("jsonb", ['{"a": 1}', '{"b": [true]}']),
        ("jsonb", ['[1, "a"]', "true"]),
    ],
)
def test_keys_of_types_that_duckdb_lacks(driver, type_, keys):
    values = ", ".join(CASES.replace(")", f", '{key}')") for key in keys)
    with (
        own_table(driver, f"label INT, score FLOAT8, k {type_}", values) as (table, _),
        connect(driver) as connection,
    ):
        found = rows(table, "auc", connection=connection, by="k")
    assert [(each["k"], each["auc"]) for each in found] == [(key, 0.75) for key in keys]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def interrupted_when(condition, raised=KeyboardInterrupt):
    def press():
        wait_until(condition)
        os.kill(os.getpid(), signal.SIGINT)

    # PySpark, or a shell that runs us in the background, sets another handler.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor() as pool:
        pool.submit(press)
        try:
            with pytest.raises(raised):
                yield
            assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        finally:
            signal.signal(signal.SIGINT, previous)


def sleeping(driver, admin, table):
    """A filter that takes ten minutes a row, and a way to see whether it is running."""
    if driver in MYSQL_DRIVERS:
        where = "SLEEP(600 + label) = 0"
        sessions = "information_schema.processlist WHERE state = 'User sleep' AND info"
    else:
        where = "pg_sleep(600 + label) IS NOT NULL"
        sessions = "pg_stat_activity WHERE wait_event = 'PgSleep' AND query"
    return where, lambda: execute(admin, f"SELECT 1 FROM {sessions} LIKE '%{table}%'")


def test_ctrl_c_stops_sqlite():
    connection, started = sqlite3.connect(":memory:"), threading.Event()
    connection.set_trace_callback(lambda sql: "GROUP BY" in sql and started.set())
    query = (
        "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
        "SELECT 1 AS label, n AS score FROM c WHERE n < 0"
    )
    with interrupted_when(lambda: started.is_set() and not time.sleep(0.1)):
        row(None, "auc", connection=connection, query=query)
    assert execute(connection, "SELECT 1") == [(1,)]


@pytest.mark.heavy
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "pg8000", "pymysql"])
def test_ctrl_c_cancels_on_the_server_and_keeps_the_transaction(driver):
    with own_table(driver) as (table, admin), connect(driver) as connection:
        execute(connection, f"INSERT INTO {table} VALUES (1, 0.9)")
        where, is_running = sleeping(driver, admin, table)
        with interrupted_when(is_running):
            row(table, "auc", connection=connection, where=where)
        assert not is_running()
        assert row(table, "auc", connection=connection)["n"] == 5


@pytest.mark.heavy
def test_ctrl_c_cancels_through_adbc():
    with own_table("adbc") as (table, admin), connect("adbc") as connection:
        where, is_running = sleeping("adbc", admin, table)
        with interrupted_when(is_running, EngineError):
            row(table, "auc", connection=connection, where=where)
        assert row(table, "auc", connection=connection)["n"] == 4


@contextmanager
def command_interrupted_when(condition, *arguments):
    command = [sys.executable, "-m", "evalsql", "auc", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: condition() or process.poll() is not None)
            # As Ctrl-C does, but a job in the background cannot have inherited it as ignored.
            process.terminate()
            assert (process.communicate(timeout=60)[1], process.returncode) == ("", 130)
            yield
        finally:
            process.kill()


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("driver", "url"),
    [
        ("psycopg2", POSTGRES_URL.replace("psycopg", "psycopg2")),
        ("pymysql", MARIADB_URL),
        ("mariadb", MARIADB_URL.replace("mysql+pymysql", "mariadb+mariadbconnector")),
    ],
)
def test_the_command_stops_quietly(driver, url):
    with own_table(driver) as (table, admin):
        where, is_running = sleeping(driver, admin, table)
        with command_interrupted_when(is_running, table, "--db", url, "--where", where):
            assert not is_running()


@pytest.mark.heavy
def test_ctrl_c_cancels_on_trino():
    import trino

    mark, admin = f"t{uuid.uuid4().hex}", trino.dbapi.connect("127.0.0.1", 18089, "tests")
    numbers = ", ".join(f"UNNEST(sequence(1, 9999)) AS {mark}{n}({n})" for n in "abc")
    query = f"SELECT (a + b + c) % 2 AS label, 0.5 AS score FROM {numbers}"

    def is_running():
        with closing(admin.cursor()) as cursor:
            sql = "SELECT query FROM system.runtime.queries WHERE state = 'RUNNING'"
            return any(mark in q and "GROUP BY" in q for (q,) in cursor.execute(sql).fetchall())

    with command_interrupted_when(is_running, "--query", query, "--db", TRINO_URL):
        wait_until(lambda: not is_running())


@pytest.mark.heavy
@pytest.mark.xdist_group("spark")
def test_ctrl_c_cancels_on_spark(spark_server):
    context = spark_server.connection.sparkContext
    query = "SELECT id % 2 AS label, 0.5 AS score FROM range(1000000000000000)"
    with interrupted_when(context.statusTracker().getActiveJobsIds):
        row(None, "auc", connection=spark_server.connection, query=query)
    wait_until(lambda: not context.statusTracker().getActiveJobsIds())
    assert not context.getJobTags()


def test_every_statement_has_the_filter_that_a_table_may_require():
    connection, statements = sqlite3.connect(":memory:"), []
    TEXTBOOK.to_sql("scored", connection)
    connection.set_trace_callback(statements.append)
    row("scored", "auc", connection=connection, where="score > 0.01")
    assert [("score > 0.01" in sql) for sql in statements] == [True] * 3


def test_percent_signs_survive_bigquerys_driver():
    class Cursor(sqlite3.Cursor):
        __module__ = "google.cloud.bigquery.dbapi.cursor"

        def execute(self, sql):
            return super().execute(sql.replace("%%", "%"))

    class Connection(sqlite3.Connection):
        def cursor(self):
            return Cursor(self)

    connection = Connection(":memory:")
    query = "SELECT 1 AS label, 0.5 AS score, '%%% %' AS k"
    assert row(None, "auc", connection=connection, query=query, by="k")["k"] == "%%% %"


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({"label": "Churn"}, ["`churn` AS evalsql_table", "evalsql_table.`Churn`"]),
        ({"where": "churn IS NOT NULL"}, ["`churn` AS evalsql_table"]),
        (
            {"label": "churn", "where": "churn.score > 0"},
            ["`churn` AS `churn`", "`churn`.`churn` "],
        ),
    ],
)
def test_a_bigquery_column_with_its_tables_name(options, parts):
    sql = Predictions("ml.churn", **options).auc().sql("bigquery")
    assert [part for part in parts if part not in sql] == []


def test_a_full_spill_disk_is_not_called_a_lack_of_memory(tmp_path):
    limits = {"memory_limit": "40MB", "max_temp_directory_size": "1MB", "threads": 1}
    connection = duckdb.connect(config={"temp_directory": str(tmp_path), **limits})
    query = "SELECT range % 2 AS label, hash(range) / 2e19 AS score FROM range(4000000)"
    with pytest.raises(EngineError, match="disk for spill files is full"):
        rows(None, "roc", connection=connection, query=query)


def test_threads_share_a_result(tmp_path):
    result = Predictions(TEXTBOOK).check("auc >= 0.5").run()

    def read(number):
        result.write(path := tmp_path / f"{number}.json")
        tables = result.to_dicts(), result.to_pandas().to_csv(), result.to_arrow().to_pylist()
        return tables, len(result), repr(result), result.passed, path.read_text()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, range(40))) == [read(0)] * 40


def test_threads_share_a_query(tmp_path):
    TEXTBOOK.to_csv(tmp_path / "scored.csv")
    with closing(sqlite3.connect(tmp_path / "w.db")) as connection:
        TEXTBOOK.to_sql("scored", connection)
    engine = sqlalchemy.create_engine(f"sqlite:///{tmp_path}/w.db")
    sources = (
        Predictions(TEXTBOOK),
        Predictions(tmp_path / "scored.csv"),
        Predictions("scored", db=engine),
    )
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda query: query.run(), [each.auc() for each in sources] * 4)
        assert [result.to_dicts()[0]["auc"] for result in results] == [0.75] * 12
