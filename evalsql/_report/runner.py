"""Runs commands for a report, and keeps their SQL and the warnings that the page is to show."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from duckdb import DuckDBPyRelation

from evalsql._commands.options import Options
from evalsql._commands.request import Request
from evalsql._report.figures import Excerpt, Row, Sql
from evalsql._run.answer import Answer
from evalsql._run.evaluation import Evaluation, opened
from evalsql._run.job import request_for
from evalsql._sources.source import Source
from evalsql._sql.dialects import quoted


@dataclass(frozen=True)
class Runner:
    evaluation: Evaluation
    statements: list[Sql] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    model: str = ""
    """What the titles start with."""
    reads: str = "the source"

    def run(self, title: str, command: str, options: Options, **arguments: Any) -> Answer:
        return self.answer(title, request_for(command, options, **arguments), options)

    def answer(self, title: str, request: Request, options: Options) -> Answer:
        answer = self.evaluation.run(request, options)
        title = f"{self.model}: {title}" if self.model else title[0].upper() + title[1:]
        self.statements.append(Sql(title, self.reads, answer.statement.sql))
        return answer

    @contextmanager
    def over(self, answer: Answer, name: str, select: str, options: Options) -> Iterator["Runner"]:
        """A runner on a SELECT from the answer's `result`, which spares the source a scan."""
        connection = answer.connection
        connection.execute(f"CREATE TEMP TABLE {name} AS {select}")
        source = Source(name, database=connection)
        with opened(source, options) as evaluation:
            yield replace(self, evaluation=evaluation, reads=f"{name}, in a local DuckDB")


def rows_of(relation: DuckDBPyRelation) -> list[Row]:
    columns = relation.columns
    return [dict(zip(columns, row, strict=True)) for row in relation.fetchall()]


def excerpt(relation: DuckDBPyRelation, order: str, most: int) -> Excerpt:
    return Excerpt(rows_of(relation.order(order).limit(most)), len(relation))


def keyed(relation: DuckDBPyRelation, keys: list[str]) -> DuckDBPyRelation:
    """With `evalsql_key`, which finds a group in another result, whatever its keys' types."""
    return relation.project(f"*, hash({', '.join(map(quoted, keys)) or 0}) AS evalsql_key")


def among(relation: DuckDBPyRelation, rows: list[Row]) -> list[Row]:
    """The rows of a keyed result that are of these rows' groups."""
    keys = ", ".join(str(row["evalsql_key"]) for row in rows)
    return rows_of(relation.filter(f"evalsql_key IN ({keys or 'NULL'})"))
