"""A command on a source, which has not run yet."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar, cast

from duckdb import DuckDBPyRelation

from evalsql._api import evaluation as _evaluation
from evalsql._api.evaluation import Evaluation
from evalsql._api.result import Result
from evalsql._commands.analyses import Analysis
from evalsql._commands.options import Options
from evalsql._engines.duck import Duck, translated_errors
from evalsql._errors import EvalSQLWarning, OptionError
from evalsql._input.sources.frames import FRAME_NAME
from evalsql._input.sources.source import Source
from evalsql._output import destination, writers
from evalsql._output.view import View
from evalsql._sql.dialects import DUCKDB, dialect_named
from evalsql._statement import builder as _statement

ResultT = TypeVar("ResultT", bound=Result, covariant=True)


class Query(Generic[ResultT]):
    """Made by the methods of `Predictions`."""

    def __init__(self, source: Source, options: Options, analysis: Analysis) -> None:
        _statement.key_names(analysis, options)
        self._source = source
        self._options = options
        self._analysis = analysis

    def run(self) -> ResultT:
        """Check the input and compute the result, where the data is."""
        with self._opened() as evaluation:
            result = evaluation.run(self._analysis, self._options)
        result._sources = list(self._source.paths)
        emit(result.warnings)
        return cast(ResultT, result)

    def sql(self, dialect: str | None = None) -> str:
        """One self-contained SELECT.

        With a dialect and no connection, the source is a table's name and no data is read.
        Otherwise the input checks run first, to learn how the labels are spelled.
        """
        source, options = self._source, self._options
        target = source.dialect if dialect is None else dialect_named(dialect)
        is_local = source.query is None and (source.paths or not isinstance(source.target, str))
        if target and source.database is None and not (target is DUCKDB and is_local):
            table = source.unseen(options, target, target)
            return _statement.build(self._analysis, options, table, target, None).sql
        with self._opened() as evaluation:
            if evaluation.table.temporary:
                raise OptionError(
                    "This source is read from a temporary copy, which printed SQL could not find. "
                    "Save it as a plain UTF-8 CSV or a Parquet file."
                )
            text = evaluation.statement(self._analysis, options).sql
            own = evaluation.engine.dialect
            if target not in (None, own):
                assert target is not None
                table = source.unseen(options, target, own)
                text = _statement.build(
                    self._analysis, options, table, target, evaluation.profile
                ).sql
        emit(evaluation.warnings)
        if isinstance(source.target, DuckDBPyRelation):
            return re.sub(r"\bevalsql_[0-9a-f]{32}\b", FRAME_NAME, text)
        return text

    def write(self, output: str | os.PathLike[str], format: str | None = None) -> None:
        """Run, and write a file. A curve goes from DuckDB to the file without being kept."""
        path = destination.checked(output, self._source.paths)
        chosen = writers.format_for(path, format)
        with self._streamed() as view:
            writers.to_file(view, path, chosen)

    def plot(self) -> Any:
        """Run, and draw the result."""
        return self.run().plot()

    def __bool__(self) -> bool:
        # Otherwise `if predictions.check(...)` would be a gate that always passes.
        raise OptionError("This query has not run yet. Call .run() first.")

    def __repr__(self) -> str:
        return f"<evalsql.Query {self._analysis.command}, not run yet: call .run() or .sql()>"

    @contextmanager
    def _opened(self) -> Iterator[Evaluation]:
        with _evaluation.opened(self._source, self._options, self._analysis) as evaluation:
            yield evaluation

    @contextmanager
    def _streamed(self) -> Iterator[View]:
        command = self._analysis.command
        with self._opened() as evaluation, translated_errors():
            # Periods are kept, to be looked through for gaps.
            streams = command in ("roc", "pr") and self._options.time is None
            if streams and isinstance(evaluation.engine, Duck):
                statement = evaluation.statement(self._analysis, self._options)
                yield View(evaluation.engine.relation(statement.sql), command, statement.keys)
            else:
                result = evaluation.run(self._analysis, self._options)
                yield result._view
        emit(evaluation.warnings, depth=5)


def emit(messages: Iterable[str], depth: int = 3) -> None:
    for message in messages:
        warnings.warn(message, EvalSQLWarning, stacklevel=depth)
