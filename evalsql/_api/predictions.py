"""The public entry point: a table of predictions, with a method per command."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from evalsql._api.query import Query
from evalsql._api.result import CheckResult, Result
from evalsql._commands import analyses as _analyses
from evalsql._commands.analyses import Analysis
from evalsql._commands.options import Options, all_of, as_tuple, checked_level
from evalsql._engines import duck
from evalsql._errors import OptionError
from evalsql._input.sources import frames
from evalsql._input.sources.source import Source
from evalsql._report.report import Report
from evalsql._sql.dialects import dialect_named

Names = str | Iterable[str] | None
Thresholds = float | Iterable[float] | None


class Predictions:
    """A classifier's scores and the true outcomes, wherever they are kept.

    Nothing is read until a query runs. Each keyword is the command line's option of that name.

    Args:
        source: A file, a glob, a table's name, a DuckDB relation, or a pandas, Polars or Arrow
            table.
        label: The column with the true class.
        score: The column with a probability, decision value or rating; several for several
            models. The default is `score`, unless `prediction` is given.
        prediction: The column with a predicted class, for a model that gives no score.
        positive: The label of the positive class. 0/1, true/false, yes/no and their kin need none.
        negative: The label of the negative class. With `positive`, other labels are left out.
        one_vs_rest: Every label other than `positive` is negative.
        lower_is_positive: A case is predicted positive when its score is at most the threshold.
        weight: The column with importance or sampling weights.
        count: The column that says how many cases a row stands for.
        by: The columns to give one result per group of.
        time: A date or timestamp column, which `every` turns into the key `period`.
        every: `day`, `week`, `month`, `quarter` or `year`.
        where: A row filter, in the engine's SQL, or several that must all hold.
        query: A SELECT that stands in for `source`.
        connection: A DuckDB or DB-API connection, a SQLAlchemy engine or URL, or a SparkSession.
        db: A DuckDB file or a URL; another name for `connection`.
        dialect: The connection's SQL, where it cannot be inferred.
        encoding: The encoding of a text file that is not UTF-8.
        sheet: The sheet of a workbook.
        memory_limit: The most memory that DuckDB may use, such as `2GB`.
        threads: The most threads that DuckDB may use.
        level: The confidence level of every interval. A method's own `level` overrides it.
    """

    def __init__(
        self,
        source: Any = None,
        *,
        label: str = "label",
        score: Names = None,
        prediction: Names = None,
        positive: object = None,
        negative: object = None,
        one_vs_rest: bool = False,
        lower_is_positive: bool = False,
        weight: str | None = None,
        count: str | None = None,
        by: Names = None,
        time: str | None = None,
        every: str | None = None,
        where: Names = None,
        query: str | None = None,
        connection: Any = None,
        db: Any = None,
        dialect: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
        level: float = 0.95,
    ) -> None:
        if connection is not None and db is not None:
            raise OptionError("Give connection or db, not both.")
        predictions = as_tuple(prediction)
        self._options = Options(
            label=label,
            scores=as_tuple(score) or (() if predictions else ("score",)),
            predictions=predictions,
            positive=positive,
            negative=negative,
            one_vs_rest=one_vs_rest,
            lower_is_positive=lower_is_positive,
            weight=weight,
            count=count,
            by=as_tuple(by),
            time=time,
            every=every,
            where=all_of(where),
            level=checked_level(level),
        )
        self._source = Source(
            os.fspath(source) if isinstance(source, os.PathLike) else frames.rereadable(source),
            query,
            db if connection is None else connection,
            None if dialect is None else dialect_named(dialect),
            encoding,
            sheet,
            duck.settings(memory_limit, threads),
        )

    def confusion(self, threshold: Thresholds = None) -> Query[Result]:
        """The four cells of the confusion matrix. The threshold defaults to 0.5."""
        return self._query(_analyses.at_thresholds("confusion", self._options, threshold))

    def metrics(
        self,
        threshold: Thresholds = None,
        *,
        ci: bool = False,
        level: float | None = None,
    ) -> Query[Result]:
        """Counts and rates at each threshold; with `ci`, Wilson's intervals."""
        return self._query(_analyses.at_thresholds("metrics", self._options, threshold, ci), level)

    def roc(self, max_points: int | None = None) -> Query[Result]:
        """The ROC curve, strictest threshold first, thinned to `max_points` true points."""
        return self._query(_analyses.curve("roc", max_points))

    def pr(self, max_points: int | None = None) -> Query[Result]:
        """The precision-recall curve, strictest threshold first."""
        return self._query(_analyses.curve("pr", max_points))

    def auc(
        self,
        *,
        ci: bool = False,
        max_fpr: float | None = None,
        bins: int | None = None,
        level: float | None = None,
    ) -> Query[Result]:
        """The area under the ROC curve.

        `ci` adds DeLong's interval and `max_fpr` the partial AUC. `bins` trades exactness
        for speed, and adds a guaranteed `auc_error`.
        """
        return self._query(_analyses.auc(ci, max_fpr, bins), level)

    def summary(
        self, threshold: Thresholds = None, *, ci: bool = False, level: float | None = None
    ) -> Query[Result]:
        """The columns of `auc` and `metrics`, with average precision, KS, log loss and Brier."""
        return self._query(_analyses.at_thresholds("summary", self._options, threshold, ci), level)

    def threshold(
        self,
        *,
        max_fpr: float | None = None,
        min_recall: float | None = None,
        min_precision: float | None = None,
        budget: float | None = None,
        maximize: str | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
    ) -> Query[Result]:
        """The threshold that one rule chooses, with the columns of `metrics` there."""
        return self._query(
            _analyses.threshold(
                self._options,
                max_fpr=max_fpr,
                min_recall=min_recall,
                min_precision=min_precision,
                budget=budget,
                maximize=maximize,
                cost_fp=cost_fp,
                cost_fn=cost_fn,
            )
        )

    def compare(self, *, level: float | None = None) -> Query[Result]:
        """DeLong's paired test of the first model's AUC against each other's."""
        return self._query(_analyses.compare(self._options), level)

    def calibration(self, bins: int = 10, *, quantile: bool = False) -> Query[Result]:
        """The mean score beside the observed rate, in bins of equal width or equal size."""
        return self._query(_analyses.binned("calibration", self._options, bins, quantile))

    def lift(self, bins: int = 10) -> Query[Result]:
        """Lift and cumulative gain, from the highest scores down."""
        return self._query(_analyses.binned("lift", self._options, bins))

    def check(
        self,
        require: str | Iterable[str],
        threshold: Thresholds = None,
        *,
        level: float | None = None,
    ) -> Query[CheckResult]:
        """Each requirement, such as 'auc >= 0.8', for each group. The result has `passed`."""
        return self._query(_analyses.check(self._options, require, threshold), level)

    def report(self, threshold: Thresholds = None, *, level: float | None = None) -> Report:
        """One HTML page that works offline. Call `write` on it, or show it in a notebook."""
        return Report(self._source, self._at_level(level), threshold)

    def _at_level(self, level: float | None) -> Options:
        return (
            self._options if level is None else replace(self._options, level=checked_level(level))
        )

    def _query(self, analysis: Analysis, level: float | None = None) -> Query[Any]:
        return Query(self._source, self._at_level(level), analysis)
