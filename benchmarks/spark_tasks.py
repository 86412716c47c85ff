"""Shows, from Spark's own task metrics, that no task receives over 5% of the rows.

python benchmarks/spark_tasks.py [--rows 400000] [--only compare]
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
import urllib.request
from pathlib import Path

import duckdb
import synthetic
from pyspark.sql import SparkSession

from evalsql import Predictions

MOST_IN_A_TASK = 0.05
ONE_WINDOW = """
SELECT score, SUM(pos) OVER (ORDER BY score DESC) AS tp
FROM (SELECT score, SUM(label) AS pos FROM predictions GROUP BY score)
"""
SETTINGS = {
    "spark.driver.memory": "4g",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "100",
    # Spark would merge the partitions into a few for this machine's few cores.
    "spark.sql.adaptive.coalescePartitions.enabled": "false",
    # These two only save time.
    "spark.driver.extraJavaOptions": (
        "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseSerialGC"
    ),
    "spark.shuffle.sort.bypassMergeThreshold": "0",
}
MORE_COLUMNS = """
SELECT
  *,
  segment % 52 AS week,
  segment % 2 AS queue,
  CASE WHEN segment % 10 < 1 + queue THEN label END AS audited,
  CASE WHEN label = 1 THEN 'a' WHEN segment < 500 THEN 'b' ELSE 'c' END AS class,
  score AS p_a, (1 - score) * score_rival AS p_b, (1 - score) * (1 - score_rival) AS p_c,
  class || ',t' || segment % 97 AS tags,
  class || ',t' || customer % 97 AS said
FROM read_parquet($source)
"""
PAIR = {"score": ["score", "score_rival"]}
WEEKS = {"baseline": "week < 4", "across": "week"}
# Each is a command, its arguments, and the options of Predictions.
WORK = {
    "`auc`": ("auc", {}, {}),
    "`roc`": ("roc", {}, {}),
    "calibration slope": ("summary", {"metric": "calibration_slope"}, {}),
    "`drift`, 48 weeks against 4": ("drift", WEEKS, {}),
    "`threshold --maximize f1`": ("threshold", {"maximize": "f1"}, {}),
    "`compare`": ("compare", {}, PAIR),
    "`summary --class-score`, 3 classes": (
        "summary",
        {},
        {"label": "class", "class_score": "p_*", "classes": ["a", "b", "c"]},
    ),
    "`mistakes`": ("mistakes", {"show": "customer"}, {}),
    "`estimate`, 48 weeks from 4": ("estimate", WEEKS, {}),
    "`auc --ci --strata`, 15% labelled": (
        "auc",
        {"ci": True},
        {"label": "audited", "strata": "queue"},
    ),
    "`summary --multilabel`, 100 tags": (
        "summary",
        {},
        {"multilabel": True, "label": "tags", "prediction": "said"},
    ),
    "`compare --metric auc,f1`": ("compare", {"metric": "auc,f1"}, PAIR),
}
# These fill some 55,000 ranges, and one task gets a row of each, however small the table.
OF_MANY_RANGES = {"`auc`, scores crowded near zero": ("auc", {}, {"score": "crowded"})}


def largest_task(spark, seen):
    """The most rows that one task read from a shuffle, and all of its stage's, since last time."""
    context = spark.sparkContext
    context._jsc.sc().listenerBus().waitUntilEmpty()
    url = f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages?details=true"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        stages = [stage for stage in json.load(response) if stage["stageId"] not in seen]
    seen.update(stage["stageId"] for stage in stages)
    return max(
        (task["taskMetrics"]["shuffleReadMetrics"]["recordsRead"], stage["shuffleReadRecords"])
        for stage in stages
        for task in stage.get("tasks", {}).values()
    )


def are_alike(ours, duckdbs):
    return len(ours) == len(duckdbs) and all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) if isinstance(b, float) else a == b
        for row, other in zip(ours, duckdbs, strict=True)
        for a, b in zip(row, other.values(), strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--only", default="", help="A regular expression for the work's name.")
    given = parser.parse_args()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = SparkSession.builder.master("local[*]").config(map=SETTINGS).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    seen = set()

    def report(name):
        largest, in_stage = largest_task(spark, seen)
        # A step may have several rows for each of the table's, such as one a class.
        share = largest / max(given.rows, in_stage)
        print(f"| {name} | {largest:,} | {share:.1%} |", flush=True)
        return share

    with tempfile.TemporaryDirectory() as folder:
        source, path = (str(Path(folder, name + ".parquet")) for name in ("plain", "predictions"))
        synthetic.write(source, given.rows)
        duckdb.sql(MORE_COLUMNS, params={"source": source}).write_parquet(path)
        spark.read.parquet(path).createOrReplaceTempView("predictions")
        print("| work | rows in the largest task | share |\n|---|---|---|")
        spark.sql(ONE_WINDOW).write.format("noop").mode("overwrite").save()
        report("one window over all scores, for contrast")
        crowded = []
        work = WORK | (OF_MANY_RANGES if given.rows >= 2_000_000 else {})
        for name in filter(re.compile(given.only).search, work):
            command, arguments, options = work[name]
            ours, duckdbs = (
                getattr(Predictions(each, **options), command)(**arguments)
                for each in ("predictions", path)
            )
            if not are_alike(spark.sql(ours.sql("spark")).collect(), duckdbs.run().to_dicts()):
                sys.exit(f"Spark and DuckDB disagree on {name}")
            crowded += [name] if report(name) > MOST_IN_A_TASK else []
        if crowded:
            sys.exit(f"One task holds over {MOST_IN_A_TASK:.0%} of the rows: {', '.join(crowded)}")


if __name__ == "__main__":
    main()
