"""A model's periods: their figures, those that stand out, and those that still wait for labels."""

from dataclasses import replace

from duckdb import DuckDBPyRelation

from evalsql._commands.options import Options
from evalsql._report import evidence
from evalsql._report.figures import Model, Periods
from evalsql._report.runner import Runner, excerpt, packed, rows_of, run_review
from evalsql._report.shown_metrics import shown_for
from evalsql._run import result_warnings
from evalsql._run.answer import Answer

MAX_GROUPS = 200
"""With more groups, a row for each group in each period is too much to fetch."""
_MAX_ROWS = 750
_MAX_ROWS_OF_ALL_MODELS = 200
"""With several models, the limit is lower, since the rest of the page needs the room."""
_WORST = 3


def has_few_groups(model: Model) -> bool:
    return model.groups is not None and 1 < model.groups.shown.total <= MAX_GROUPS


def of(runner: Runner, alone: Options, model: Model) -> Periods:
    given, watched = runner.evaluation.options, shown_for(alone).watched
    # Against a baseline, `gaps` looks at the groups.
    by = given.by if has_few_groups(model) and given.baseline is None else []
    options = replace(alone, by=by, time=given.time, every=given.every)
    metrics = [
        "n_excluded",
        "excluded_rate",
        *watched,
        *([] if alone.multiclass else ["positives"]),
    ]
    titles = ("the periods", "each group's periods")
    overall, grouped = runner.summaries(titles, options, metrics, watched, model.cut)
    runner.warnings.extend(runner.evaluation.strata_warnings(overall.options))
    for each in overall.warnings:
        if each.startswith(result_warnings.NO_ROWS) or " is NULL" in each:
            runner.warnings.append(each.replace(" groups, because", " periods, because"))

    # Periods outside the baseline are tested against the baseline, not against the median.
    outside = model.change.periods_outside if model.change else []
    listed = ", ".join(f"'{period}'" for period in outside)
    kept = f"period NOT IN ({listed})" if outside else "true"
    of_groups = _beside_median(grouped, kept) if grouped else None
    departures = evidence.departures(_beside_median(overall, kept), of_groups, options.level)

    rank = f"row_number() OVER (ORDER BY {watched[0]}_high NULLS LAST, period)"
    named = departures.periods[:_WORST]
    named += (
        model.change.departures.periods[:_WORST] if model.change and model.change.departures else []
    )
    clearest = ", ".join(f"'{period}'" for period in named) or "NULL"
    rows = overall.relation.project(
        f"*, coalesce({rank} <= {_WORST} OR period IN ({clearest}), false) AS evalsql_is_pinned"
    )
    most = _MAX_ROWS_OF_ALL_MODELS // len(given.models) if given.models[1:] else _MAX_ROWS
    shown = excerpt(rows, "evalsql_is_pinned DESC, period DESC NULLS LAST", most)
    counts = {name: name for name in ("period", "n", "n_excluded")}
    late = rows_of(run_review(overall, "late_periods", "periods", counts).order("period"))
    return Periods(shown, departures, [row["period"] for row in late])


def _beside_median(summary: Answer, condition: str) -> DuckDBPyRelation:
    watched = shown_for(summary.options).watched
    columns = {"evalsql_group": packed(summary.options.by), "period": "period", "n": "n"}
    columns["metric"] = f"unnest({watched})"
    for end in ("", "_low", "_high"):
        columns["value" + end] = f"unnest([{', '.join(name + end for name in watched)}])"
    rest = f"FROM result WHERE period IS NOT NULL AND {condition}"
    return run_review(summary, "median_period", "period_values", columns, rest)
