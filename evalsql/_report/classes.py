"""A model's classes or tags, the weakest first, and what each class is taken for."""

from evalsql._commands.options import Options
from evalsql._output import class_cells
from evalsql._report.figures import Model
from evalsql._report.runner import Runner, excerpt
from evalsql._sql.dialects import DUCKDB

_MAX_ROWS = 200
_MAX_CONFUSIONS = 10


def add_tags(runner: Runner, options: Options, model: Model) -> None:
    metrics = ["precision", "recall", "f1", "fn", "fp"] + ["auc"] * options.has_class_scores
    answer = runner.run(
        "the tags", "metrics", options, metric=metrics, ci=True, threshold=model.cut
    )
    most = _MAX_ROWS // len(runner.evaluation.options.models)
    model.classes = excerpt(answer.relation, "f1_high NULLS LAST, class", most)


def add_classes(runner: Runner, options: Options, model: Model) -> None:
    metrics = ["precision", "recall", "f1"] + ["auc"] * options.has_class_scores
    answer = runner.run("the classes", "metrics", options, metric=metrics, ci=True)
    most = _MAX_ROWS // len(runner.evaluation.options.models)
    model.classes = excerpt(answer.relation, "recall_high NULLS LAST, class", most)
    model.matrix = runner.run("the confusion matrix", "confusion", options).view
    cells = class_cells.with_totals(model.matrix, None)
    errors = cells.filter("actual IS DISTINCT FROM predicted AND n > 0")
    model.confusions = excerpt(errors, "evalsql_rank", _MAX_CONFUSIONS).rows
    # Ranking is by recall's upper end, so a small class with no error may come first. Skip it.
    for row in model.classes.rows:
        if row["recall"] is not None and row["recall"] < 1:
            own = errors.filter(f"actual = {DUCKDB.text(str(row['class']))}")
            found = excerpt(own, "evalsql_rank", 1).rows
            model.weakest_class = (row, found[0]) if found else None
            break
