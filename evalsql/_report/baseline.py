"""Gaps and drift from the rows of --baseline: of all other rows, of groups and of periods."""

from dataclasses import replace

from evalsql._commands.options import Options
from evalsql._report.figures import Change, Excerpt
from evalsql._report.runner import Runner, among, excerpt, keyed

_MAX_ROWS = 120


def metrics_for(options: Options) -> list[str]:
    return ["accuracy", "macro_f1"] if options.multiclass else ["auc", "recall", "fpr", "precision"]


def change(runner: Runner, alone: Options, threshold: float | None) -> Change:
    given = runner.evaluation.options
    options = replace(alone, baseline=given.baseline)
    cut = [] if threshold is None else [threshold]
    overall = _beside(runner, "the other rows", options, cut)
    groups = periods = Excerpt([], 0)
    if given.by:
        groups = _beside(runner, "the groups", replace(options, across=given.by), cut)
    if given.time:
        by_period = replace(options, time=given.time, every=given.every)
        periods = _beside(runner, "the periods", by_period, cut)
    return Change(overall.rows[0], groups, periods._replace(rows=periods.rows[::-1]))


def _beside(runner: Runner, what: str, options: Options, cut: list[float]) -> Excerpt:
    """The largest groups, or the last periods. `evalsql_gaps` has each one's rows of `gaps`."""
    keys, metrics = options.group_names + options.across, metrics_for(options)
    shared = {"baseline": options.baseline, "across": options.across, "threshold": cut}
    answer = runner.run(f"gaps of {what}", "gaps", options, metric=metrics, **shared)
    runner.warnings.extend(runner.evaluation.strata_warnings(options))
    gaps = keyed(answer.relation, keys)
    order = "period DESC NULLS FIRST" if options.time else "n DESC, evalsql_key"
    most = _MAX_ROWS // len(runner.evaluation.options.models)
    found = excerpt(gaps.filter(f"metric = '{metrics[0]}'"), order, most)
    by_key = {row["evalsql_key"]: row for row in found.rows}
    for row in among(gaps, found.rows):
        by_key[row["evalsql_key"]].setdefault("evalsql_gaps", {})[row["metric"]] = row
    if cut and not options.confidence:
        unlabelled = replace(options, reads_labels=False, cluster=None, strata=[])
        drift = runner.run(f"drift of {what}", "drift", unlabelled, **shared)
        for row in among(keyed(drift.relation, keys), found.rows):
            by_key[row["evalsql_key"]] |= {"psi": row["psi"], "ks": row["ks"]}
    return found
