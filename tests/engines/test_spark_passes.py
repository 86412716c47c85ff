"""Spark's analyser, which by default gives up after 100 passes over a statement."""

import pytest

from tests.engines.cases import DIGIT_SCORES, SAMPLED, TWO
from tests.engines.servers import marks_for
from tests.support import assert_same, query_for, rows

pytestmark = marks_for("spark")
PASSES = "spark.sql.analyzer.maxIterations"


@pytest.fixture
def spark(spark_server):
    raised = spark_server.connection.conf.get(PASSES)
    spark_server.connection.conf.set(PASSES, 100)
    yield spark_server
    spark_server.connection.conf.set(PASSES, raised)


def test_a_printed_summary_needs_no_setting(spark):
    for options in (SAMPLED, DIGIT_SCORES | SAMPLED):
        sql = query_for(spark.table, "summary", {"ci": True}, **options).sql("spark")
        assert "accuracy_low" in spark.connection.sql(sql).columns


def test_a_run_raises_the_limit_for_its_own_statement(spark, duckdb_answer):
    arguments, options = {"metric": "calibration_slope,auc,f1"}, SAMPLED | {"score": TWO}
    got = rows(spark.table, "compare", arguments, **spark.access, **options)
    assert_same(got, duckdb_answer("compare", arguments, options))
    assert spark.connection.conf.get(PASSES) == "100"
