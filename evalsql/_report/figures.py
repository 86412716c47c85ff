"""Runs the commands that a report shows. Only their rows leave the engine."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from evalsql._api.evaluation import Evaluation
from evalsql._commands import analyses as _analyses
from evalsql._commands.analyses import DEFAULT_THRESHOLD, Analysis
from evalsql._commands.options import Options
from evalsql._output.view import visible
from evalsql._sql.dialects import quoted

Row = dict[str, Any]

SLIDER_STEPS = 200
MAX_GROUP_ROWS = 200
MAX_PERIODS = 1_000
_HISTOGRAM_BARS = 25


class Figure(NamedTuple):
    rows: list[Row]
    sql: str
    total: int
    """How many rows the command gave; `rows` may be fewer."""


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


def gather(evaluation: Evaluation, options: Options, headline: Analysis) -> Figures:
    overall = replace(options, by=(), time=None, every=None)
    figures = Figures([_model(evaluation, overall, name, headline) for name in options.models])
    # The runs below would only repeat these warnings, group by group.
    figures.warnings = list(evaluation.warnings)
    if len(options.scores) > 1:
        paired = replace(overall, predictions=())
        figures.comparison = _figure(evaluation, _analyses.compare(paired), paired)
    if options.by:
        grouped = replace(overall, by=options.by)
        keys = ", ".join(map(quoted, options.by))
        weakest = f"min(auc) OVER (PARTITION BY {keys}) NULLS LAST, {keys}, auc"
        figures.groups = _figure(evaluation, headline, grouped, weakest, MAX_GROUP_ROWS)
    if options.time:
        timed, auc = replace(options, by=()), _analyses.auc(True, None, None)
        limit = MAX_PERIODS * len(options.models)
        figures.periods = _figure(evaluation, auc, timed, "period DESC NULLS LAST", limit)
        figures.warnings += [each for each in evaluation.warnings if "no rows for the" in each]
    return figures


def _figure(
    evaluation: Evaluation, analysis: Analysis, options: Options, first: str = "", limit: int = 0
) -> Figure:
    """With `first`, the `limit` rows that come first in that order."""
    result = evaluation.run(analysis, options)
    view = result._view
    if first:
        view = replace(view, relation=view.relation.order(first).limit(limit))
    has_model = "model" in view.keys[len(options.group_names) :]
    rows = [
        row | {"evalsql_model": visible(row["model"] if has_model else options.models[0])}
        for row in view.rows()
    ]
    return Figure(rows, result._statement.sql, len(result))


def _model(evaluation: Evaluation, options: Options, name: str, headline: Analysis) -> Model:
    if name in options.predictions:
        alone = replace(options, scores=(), predictions=(name,), lower_is_positive=False)
        return Model(visible(name), _figure(evaluation, replace(headline, thresholds=()), alone))
    alone = replace(options, scores=(name,), predictions=())

    def metrics_at(thresholds: list[float]) -> Figure:
        return _figure(evaluation, _analyses.at_thresholds("metrics", alone, thresholds), alone)

    model = Model(visible(name), _figure(evaluation, headline, alone))
    model.roc = _figure(evaluation, _analyses.curve("roc", SLIDER_STEPS + 1), alone)
    scores = [row["threshold"] for row in model.roc.rows[1:]]
    model.steps = metrics_at([*scores, *(headline.thresholds or [DEFAULT_THRESHOLD])])
    lowest, highest = evaluation.profile.finite_range(name)
    if 0 < highest - lowest < math.inf:
        edges, model.bar_width = _edges(lowest, highest, scores, options.lower_is_positive)
        model.histogram = metrics_at(edges)
    if not (options.lower_is_positive or evaluation.profile.improper_score(alone)):
        model.calibration = _figure(evaluation, _analyses.binned("calibration", alone, 10), alone)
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
