"""Runs the commands that a report shows. Only their rows leave the engine."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from evalsql._api import doubts
from evalsql._api.evaluation import Evaluation
from evalsql._api.job import request_for
from evalsql._commands.measuring import DEFAULT_THRESHOLD
from evalsql._commands.options import Options
from evalsql._output.view import visible
from evalsql._sql.dialects import quoted

Row = dict[str, Any]

SLIDER_STEPS = 200
MAX_GROUP_ROWS = 200
MAX_PERIODS = 1_000
_HISTOGRAM_BARS = 25
_FEW_CLUSTERS = "fewer than 30 clusters"


class Figure(NamedTuple):
    rows: list[Row]
    sql: str
    total: int
    """How many rows the command gave; `rows` may be fewer."""
    warnings: list[str]


@dataclass
class Model:
    name: str
    summary: Figure
    roc: Figure | None = None
    steps: Figure | None = None
    """`metrics` at the thresholds of `roc` and at the operating one."""
    histogram: Figure | None = None
    bar_width: float = 0
    calibration: Figure | None = None


@dataclass
class Figures:
    models: list[Model]
    warnings: list[str] = field(default_factory=list)
    comparison: Figure | None = None
    groups: Figure | None = None
    periods: Figure | None = None


def gather(evaluation: Evaluation, options: Options, threshold: list[float]) -> Figures:
    overall = replace(options, by=[], time=None, every=None)
    figures = Figures([_model(evaluation, overall, name, threshold) for name in options.models])
    # The runs by group would only repeat these warnings.
    warnings = evaluation.about_input() + [w for m in figures.models for w in m.summary.warnings]
    if len(options.scores) > 1:
        figures.comparison = _figure(evaluation, "compare", replace(overall, predictions=[]))
    if options.by:
        keys = ", ".join(map(quoted, options.by))
        weakest = f"min(auc) OVER (PARTITION BY {keys}) NULLS LAST, {keys}, auc"
        grouped, first = replace(overall, by=options.by), (weakest, MAX_GROUP_ROWS)
        figures.groups = _figure(
            evaluation, "summary", grouped, first, threshold=threshold, ci=True
        )
    if options.time:
        first = ("period DESC NULLS LAST", MAX_PERIODS * len(options.models))
        figures.periods = _figure(evaluation, "auc", replace(options, by=[]), first, ci=True)
        warnings += [each for each in figures.periods.warnings if each.startswith(doubts.NO_ROWS)]
    for where, part in (("Groups", figures.groups), ("Periods", figures.periods)):
        # All rows together may have enough clusters where a part of them has not.
        warnings += [f"{where}: {w}" for w in (part.warnings if part else []) if _FEW_CLUSTERS in w]
    figures.warnings = list(dict.fromkeys(warnings))
    return figures


def _figure(
    evaluation: Evaluation,
    command: str,
    options: Options,
    first: tuple[str, int] | None = None,
    **arguments: Any,
) -> Figure:
    """With `first`, an order and how many rows to take in it."""
    answer = evaluation.run(request_for(command, options, **arguments), options)
    relation = answer.stored.relation
    kept = relation if first is None else relation.order(first[0]).limit(first[1])
    has_model = "model" in answer.statement.leading[len(options.group_names) :]
    rows = [dict(zip(relation.columns, row, strict=True)) for row in kept.fetchall()]
    for row in rows:
        row["evalsql_model"] = visible(row["model"] if has_model else options.models[0])
    return Figure(rows, answer.statement.sql, len(relation), answer.warnings)


def _model(evaluation: Evaluation, options: Options, name: str, threshold: list[float]) -> Model:
    if name in options.predictions:
        alone = replace(options, scores=[], predictions=[name], lower_is_positive=False)
        return Model(visible(name), _figure(evaluation, "summary", alone, ci=True))
    alone = replace(options, scores=[name], predictions=[])
    model = Model(
        visible(name), _figure(evaluation, "summary", alone, threshold=threshold, ci=True)
    )
    model.roc = _figure(evaluation, "roc", alone, max_points=SLIDER_STEPS + 1)
    scores = [row["threshold"] for row in model.roc.rows[1:]]
    steps = [*scores, *(threshold or [DEFAULT_THRESHOLD])]
    model.steps = _figure(evaluation, "metrics", alone, threshold=steps)
    lowest, highest = evaluation.profile.finite_range(name)
    if 0 < highest - lowest < math.inf:
        edges, model.bar_width = _edges(lowest, highest, scores, options.lower_is_positive)
        model.histogram = _figure(evaluation, "metrics", alone, threshold=edges)
    if not (options.lower_is_positive or evaluation.profile.improper_score(alone)):
        model.calibration = _figure(evaluation, "calibration", alone)
    return model


def _edges(
    lowest: float, highest: float, scores: list[float], rising: bool
) -> tuple[list[float], float]:
    """The lenient edge of each bar, and how far the bar reaches from it."""
    width = (highest - lowest) / _HISTOGRAM_BARS
    if all(score.is_integer() for score in scores) and highest - lowest <= 2 * _HISTOGRAM_BARS:
        # Ratings get a bar each, centred on their value.
        lowest, highest, width = lowest - 0.5, highest + 0.5, 1
    bars = round((highest - lowest) / width)
    # The outermost edge lies a little beyond the scores, which float32 may print differently.
    start, step = (highest, -width) if rising else (lowest, width)
    return [start + step * (bar or -1e-3) for bar in range(bars)], step
