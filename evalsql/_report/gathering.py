"""Decides which commands a report runs. Only their rows leave the engine."""

from dataclasses import replace

from evalsql._commands.cuts import DEFAULT_THRESHOLD
from evalsql._commands.metric_names import catalogue_for, with_ends
from evalsql._commands.options import Options
from evalsql._engines.duck import Duck
from evalsql._errors import InputError
from evalsql._output import class_cells
from evalsql._output.view import visible
from evalsql._report import bands, baseline, groups
from evalsql._report.figures import Excerpt, Figures, Model
from evalsql._report.runner import Runner, excerpt, rows_of
from evalsql._run import result_table, result_warnings
from evalsql._run.answer import Answer
from evalsql._run.evaluation import Evaluation
from evalsql._run.strata_warnings import NO_LABEL
from evalsql._sql.dialects import quoted

MODELS_WITH_SQL = 4
"""The others' would repeat it, and take a sixth of the page's 3 MB."""
_MAX_PERIODS = 1_000
_MAX_PERIODS_OF_ALL_MODELS = 400
"""With several, the rest of the page needs the room."""
_MAX_CLASS_ROWS = 200
_MAX_CONFUSIONS = 10
_OF_SCORES = ["average_precision", "brier", "mean_score", "prevalence", "oe_ratio"]


def gather(evaluation: Evaluation, thresholds: list[float]) -> Figures:
    """`thresholds` has none, one for all scores, or one for each."""
    options, runner = evaluation.options, Runner(evaluation)
    runner.warnings.extend(evaluation.source_warnings())
    # As under --total, no stratum spans two groups.
    strata = list(dict.fromkeys(options.strata + options.by)) if options.strata else []
    pooled = replace(options, by=[], strata=strata, baseline=None)
    overall = replace(pooled, time=None, every=None)
    for warning in [each for each in runner.warnings if NO_LABEL in each]:
        raise InputError(f"A report needs a label in every stratum. {warning}")
    figures = Figures(options, [], statements=runner.statements)
    for at, name in enumerate(options.models):
        own = replace(runner, model=visible(name) if len(options.models) > 1 else "")
        own = own if at < MODELS_WITH_SQL else replace(own, statements=[])
        alone = _alone(overall, name)
        if options.multiclass:
            model = _of_classes(own, alone)
        else:
            model = _of_two(own, alone, thresholds[at : at + 1] or thresholds)
        if options.baseline is not None:
            model.change = baseline.change(own, alone, model.threshold)
        figures.models.append(model)
    if len(options.scores) > 1 or len(options.predictions) > 1:
        pair = replace(overall, predictions=[])
        if len(options.scores) < 2:
            pair = replace(overall, scores=[], lower_is_positive=False)
        figures.comparison = rows_of(runner.run("the paired test", "compare", pair).relation)
    if options.time:
        figures.periods = _periods(runner, pooled)
        runner.warnings.extend(evaluation.strata_warnings(pooled))
    figures.warnings = list(dict.fromkeys(runner.warnings))
    return figures


def _name(model: str, options: Options) -> str:
    return "class scores" if model == options.class_score == "*" else visible(model)


def _alone(options: Options, name: str) -> Options:
    if options.has_class_scores:
        return options
    if name in options.predictions:
        return replace(options, scores=[], predictions=[name], lower_is_positive=False)
    return replace(options, scores=[name], predictions=[])


def _of_two(runner: Runner, options: Options, given: list[float]) -> Model:
    is_improper = bool(runner.evaluation.profile.improper_score(options))
    youden = _youden(runner, options) if is_improper and not given else []
    cut = (given or youden) if options.scores else []
    metrics = ["n_excluded", *groups.RANKS, "threshold", *bands.AT_A_STEP]
    metrics += _OF_SCORES if options.scores else []
    overall, grouped = _summaries(runner, options, metrics, groups.metrics_for(options), cut)
    expected = "mean_score * (positives + negatives)" if options.scores else "NULL"
    added = f"*, {bands.FLAGGED}, {expected} AS expected"
    (summary,) = rows_of(overall.relation.project(added))
    model = Model(visible(options.models[0]), summary, is_youden=bool(youden))
    if options.scores:
        model.threshold = cut[0] if cut else DEFAULT_THRESHOLD
        bands.add_curves(runner, options, model)
    if grouped:
        model.groups = groups.of_two(runner, grouped, model)
    return model


def _youden(runner: Runner, options: Options) -> list[float]:
    """Where none beats flagging nobody, it lies beyond every score."""
    plain = replace(options, cluster=None)
    answer = runner.run("Youden's threshold", "threshold", plain, maximize="youden")
    found = rows_of(answer.relation)[0]["threshold"]
    if found is not None:
        return [found]
    lowest, highest = runner.evaluation.profile.finite_range(options.scores[0])
    return [lowest - 1 if options.lower_is_positive else highest + 1]


def _of_classes(runner: Runner, options: Options) -> Model:
    metrics = ["n_excluded", "accuracy", "balanced_accuracy", "macro_f1", "mcc"]
    metrics += ["macro_auc", "log_loss"] if options.has_class_scores else []
    of_groups = ["accuracy", "balanced_accuracy", "macro_f1"]
    overall, grouped = _summaries(runner, options, metrics, of_groups, [])
    model = Model(_name(options.models[0], options), rows_of(overall.relation)[0])
    confusion = runner.run("the confusion matrix", "confusion", options)
    model.matrix = confusion.view
    cells = class_cells.with_totals(model.matrix, None)
    errors = cells.filter("actual IS DISTINCT FROM predicted AND n > 0")
    model.confusions = excerpt(errors, "evalsql_rank", _MAX_CONFUSIONS).rows
    metrics = ["precision", "recall", "f1"] + ["auc"] * options.has_class_scores
    classes = runner.run("the classes", "metrics", options, metric=metrics, ci=True)
    most = _MAX_CLASS_ROWS // len(runner.evaluation.options.models)
    model.classes = excerpt(classes.relation, "recall_high NULLS LAST, class", most)
    if grouped:
        model.groups = groups.of_classes(runner, grouped)
    return model


def _summaries(
    runner: Runner, options: Options, metrics: list[str], of_groups: list[str], cut: list[float]
) -> tuple[Answer, Answer | None]:
    """Of all rows, and of the groups.

    A warehouse bills by the scan, so one gives both. DuckDB is quicker with two smaller sorts.
    """

    def summary(title: str, options: Options, metrics: list[str]) -> Answer:
        # With `ci`, there would be a warning of each metric that has no interval.
        columns = with_ends(metrics, catalogue_for(options))
        return runner.run(title, "summary", options, metric=columns, threshold=cut)

    by_group = replace(options, by=runner.evaluation.options.by)
    is_shared = by_group.by and "total" not in map(str.casefold, by_group.by)
    grouped: Answer | None
    if is_shared and not isinstance(runner.evaluation.engine, Duck):
        both = summary("the headline and the groups", replace(by_group, total=True), metrics)
        overall = _part(runner.evaluation, both, "total", options)
        grouped = _part(runner.evaluation, both, "NOT total", by_group)
    else:
        overall = summary("the headline", options, metrics)
        grouped = summary("the groups", by_group, of_groups) if by_group.by else None
    # The groups would only repeat these.
    runner.warnings.extend(overall.warnings)
    return overall, grouped


def _part(evaluation: Evaluation, answer: Answer, condition: str, options: Options) -> Answer:
    """Some of the rows, with the warnings that they would get alone."""
    dropped = ["total"] + ([] if options.by else answer.options.by)
    rows = answer.with_hidden.filter(condition)
    kept = rows.project(f"* EXCLUDE ({', '.join(map(quoted, dropped))})")
    connection = result_table.from_relation(kept)
    return evaluation.reviewed(replace(answer, options=options, connection=connection))


def _periods(runner: Runner, options: Options) -> Excerpt:
    if options.multiclass:
        answer = runner.run("the periods", "summary", options, metric="accuracy", ci=True)
    else:
        answer = runner.run("the periods", "auc", options, ci=True)
    for each in answer.warnings:
        if each.startswith(result_warnings.NO_ROWS) or " is NULL" in each:
            runner.warnings.append(each.replace(" groups, because", " periods, because"))
    models = options.models
    rows = answer.relation.project("*, row_number() OVER () AS evalsql_row")
    most = _MAX_PERIODS_OF_ALL_MODELS // len(models) * len(models) if models[1:] else _MAX_PERIODS
    found = excerpt(rows, "period DESC NULLS LAST, evalsql_row", most)
    named = [row | {"series": _name(row.get("model", models[0]), options)} for row in found.rows]
    return found._replace(rows=sorted(named, key=lambda row: row["evalsql_row"]))
