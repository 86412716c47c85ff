"""Gaps and drift from the rows of --baseline: of all other rows, of groups and of periods."""

from dataclasses import replace

from duckdb import DuckDBPyRelation

from evalsql._commands.options import Options
from evalsql._report import evidence
from evalsql._report.figures import Change, Gaps, Model
from evalsql._report.periods import has_few_groups
from evalsql._report.runner import Runner, among, excerpt, formula, keyed, packed, rows_of
from evalsql._report.shown_metrics import shown_for
from evalsql._run import result_table
from evalsql._statement.parameters import critical_value

MOVED = 0.1
"""The PSI that is commonly read as a shift."""
_MANY_MORE_UNLABELLED = 0.1
_MAX_ROWS = 120
_WORST = 5


def change(runner: Runner, alone: Options, model: Model) -> Change:
    given = runner.evaluation.options
    options = replace(alone, baseline=given.baseline)
    overall = _with_drift(runner, "the other rows", options, model)
    found = Change(_excerpt(runner, overall, options, "n"))
    left_out = overall.filter(f"metric = 'excluded_rate' AND diff > {_MANY_MORE_UNLABELLED}")
    found.lacks_labels = next(iter(rows_of(left_out)), None) if runner.unlabelled_share else None
    if given.by:
        groups = _of_groups(runner, options, model)
        found.groups = _excerpt(runner, groups, options, "n DESC")
        if len(groups.filter("evalsql_is_own AND n > 0")):
            gone = groups.filter("evalsql_is_gone").project("evalsql_group, baseline_n").distinct()
            found.vanished = excerpt(gone, "baseline_n DESC, evalsql_group", 1)
    if given.time:
        by_period = replace(options, time=given.time, every=given.every)
        periods = _with_drift(runner, "the periods", by_period, model)
        found.periods = _excerpt(runner, periods, options, "period DESC NULLS LAST")
        dated = periods.filter("period IS NOT NULL").project("period").distinct()
        found.periods_outside = [period for (period,) in dated.fetchall()]
        by_both = replace(by_period, by=given.by)
        has_groups = has_few_groups(model)
        cells = _gaps(runner, "each group's periods", by_both, model) if has_groups else None
        found.departures = evidence.departures(periods, cells, options.level)
    if found.lacks_labels:
        for gaps in filter(None, (found.overall, found.groups)):
            gaps.clear = []
    return found


def _gaps(runner: Runner, what: str, options: Options, model: Model) -> DuckDBPyRelation:
    shared = {"baseline": options.baseline, "across": options.across, "threshold": model.cut}
    keys = options.group_names + options.across
    metrics = shown_for(options).watched + ([] if keys else ["excluded_rate"])
    answer = runner.run(f"gaps of {what}", "gaps", options, metric=metrics, **shared)
    rows = keyed(answer.relation, keys)
    return rows.project(f"*, {packed(options.by + options.across)} AS evalsql_group")


def _with_drift(runner: Runner, what: str, options: Options, model: Model) -> DuckDBPyRelation:
    """The rows of `gaps`, each with its group's drift if the model gives scores."""
    gaps = _gaps(runner, what, options, model)
    runner.warnings.extend(runner.evaluation.strata_warnings(options))
    if not model.has_scores or options.confidence:
        return gaps
    unlabelled = replace(options, reads_labels=False, cluster=None, strata=[], thresholds=None)
    shared = {"baseline": options.baseline, "across": options.across}
    drift = runner.run(f"drift of {what}", "drift", unlabelled, **shared).relation
    risk = (1 - options.level) / max(len(drift), 1)
    by_chance = formula(
        "psi_by_chance", "n", "baseline_n", risk, critical_value(1 - min(2 * risk, 1))
    )
    moves = keyed(drift, options.group_names + options.across).project(
        f"evalsql_key, psi AS evalsql_psi, ks AS evalsql_ks, psi <= {by_chance} AS evalsql_is_noise"
    )
    return _together("SELECT * FROM a LEFT JOIN b USING (evalsql_key)", gaps, moves)


def _of_groups(runner: Runner, options: Options, model: Model) -> DuckDBPyRelation:
    """Each group against its own baseline rows or, if it has none, against all of them.

    Against all of the baseline, a group that was always weak would look newly broken.
    """
    by = runner.evaluation.options.by
    own = _with_drift(runner, "the groups", replace(options, by=by), model)
    own = own.filter("baseline_n > 0").project(
        "*, true AS evalsql_is_own, n = 0 AS evalsql_is_gone"
    )
    assert model.groups is not None
    if len(own.project("evalsql_key").distinct()) == model.groups.shown.total:
        return own
    title = "the groups, from all of the baseline"
    pooled = _with_drift(runner, title, replace(options, across=by), model)
    return _together(
        "FROM a UNION ALL BY NAME SELECT *, false AS evalsql_is_own FROM b "
        "WHERE n > 0 AND evalsql_key NOT IN (SELECT evalsql_key FROM a)",
        own,
        pooled,
    )


def _together(sql: str, a: DuckDBPyRelation, b: DuckDBPyRelation) -> DuckDBPyRelation:
    """Run SQL over the tables `a` and `b`, copied into one session from their separate ones."""
    connection = result_table.from_relation(a)
    connection.execute("ALTER TABLE result RENAME TO a")
    connection.register("b", connection.from_arrow(b.__arrow_c_stream__()))
    connection.execute(f"CREATE TEMP TABLE result AS {sql}")
    return connection.table("result")


def _excerpt(runner: Runner, rows: DuckDBPyRelation, options: Options, order: str) -> Gaps:
    """The groups or periods to show: the worst, then the first by `order`.

    Each shown row has its rows of `gaps`, by metric, under `evalsql_gaps`.
    """
    gaps = evidence.tested(rows, options.level)
    worst = "max(CASE WHEN evalsql_is_clear AND evalsql_is_worse THEN evalsql_arms END)"
    firsts = (
        gaps.project(f"*, {worst} OVER (PARTITION BY evalsql_key) AS evalsql_worst")
        .filter(f"metric = '{shown_for(options).watched[0]}'")
        .project(
            "*, evalsql_worst IS NOT NULL AND row_number() "
            f"OVER (ORDER BY evalsql_worst DESC NULLS LAST, evalsql_key) <= {_WORST} "
            "AS evalsql_is_pinned"
        )
    )
    most = _MAX_ROWS // len(runner.evaluation.options.models)
    ranking = "evalsql_is_pinned DESC" if "period" in order else "evalsql_worst DESC NULLS LAST"
    found = Gaps(excerpt(firsts, f"{ranking}, {order}, evalsql_key", most))
    by_key = {row["evalsql_key"]: row for row in found.shown.rows}
    for row in among(gaps, found.shown.rows):
        by_key[row["evalsql_key"]].setdefault("evalsql_gaps", {})[row["metric"]] = row
    found.clear = rows_of(gaps.filter("evalsql_is_clear").order(evidence.CLEAREST_FIRST))
    if "evalsql_psi" in firsts.columns:
        moved = firsts.filter(f"evalsql_psi >= {MOVED} AND NOT evalsql_is_noise")
        found.moved = rows_of(moved.order("evalsql_psi DESC, evalsql_key"))
    return found
