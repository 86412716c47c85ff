"""Periods that still wait for their labels. Positives often come first, so such periods mislead."""

from dataclasses import replace
from datetime import date

from sqlglot import exp

from evalsql._commands.options import Role
from evalsql._report.figures import Model
from evalsql._report.runner import Runner
from evalsql._run.evaluation import Evaluation
from evalsql._sql.dialects import verbatim
from evalsql._sql.periods import period_of


def unlabelled_share(evaluation: Evaluation) -> float:
    options, profile = evaluation.options, evaluation.profile
    if options.unlabelled or options.strata or options.label not in profile.classes:
        return 0
    return profile.left_out(options.label, "missing") / profile.rows


def periods_of(evaluation: Evaluation, models: list[Model]) -> list[date]:
    """A missing label is missing for every model, as a missing score need not be."""
    late = [set(model.periods.late) for model in models if model.periods]
    lacks_labels = evaluation.options.multiclass or unlabelled_share(evaluation) > 0
    return sorted(set.intersection(*late)) if late and lacks_labels else []


def without(runner: Runner, late: list[date]) -> Runner:
    """On the rows of the other periods. Its warnings would repeat those about all rows."""
    where = exp.and_(runner.evaluation.table.where, _is_complete(runner.evaluation, late))
    reads = "the source, without the periods that lack labels"
    return replace(runner.on_table(where=where), reads=reads, warnings=[])


def _is_complete(evaluation: Evaluation, late: list[date]) -> exp.Expr:
    """By the period's text, since engines spell a date's literal in several ways."""
    options, dialect = evaluation.options, evaluation.engine.dialect
    column = evaluation.table.columns[Role.TIME, options.time or ""]
    time = dialect.render(column.value, pretty=False)
    period = period_of(time, options.every or "", options.timezone, dialect)
    width = len("2026-01-31 23" if options.every == "hour" else "2026-01-31")
    start = f"SUBSTR({dialect.expand('as_text', period)}, 1, {width})"
    listed = ", ".join(dialect.text(str(each)[:width]) for each in late)
    return verbatim(f"COALESCE({start}, '') NOT IN ({listed})")
