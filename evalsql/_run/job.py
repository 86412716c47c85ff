"""A command on a source. Both the public classes and the command line work through this."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from evalsql._commands import COMMANDS
from evalsql._commands.command import Command, own_options
from evalsql._commands.gate import REQUIRE, gated
from evalsql._commands.option_values import checked
from evalsql._commands.options import SHARED, Options, shared_options, with_classes
from evalsql._commands.request import Request, option_warnings
from evalsql._engines import duck
from evalsql._errors import OptionError
from evalsql._output.view import View
from evalsql._run import doubts
from evalsql._run.evaluation import Answer, opened, statement_for
from evalsql._run.rounding import about_decimals
from evalsql._sources import frames, spark_frames
from evalsql._sources.source import Source
from evalsql._sql.dialects import DUCKDB, dialect_named
from evalsql._statement.keys import keys_of


def request_for(name: str, options: Options, gate: Sequence[str] = (), **given: Any) -> Request:
    command = COMMANDS[name]
    request = command.prepare(options, **own_options(command.options, given))
    request = gated(request, options, list(gate))
    keys_of(request, options)  # It refuses a key that has the name of a column.
    return request


@dataclass(frozen=True)
class Job:
    command: Command
    source: Source
    options: Options
    own: Mapping[str, Any]
    """The command's own options, as they were checked."""
    gate: Sequence[str] = ()
    """The requirements on its columns."""

    @staticmethod
    def of(name: str, source: Source, given: Mapping[str, Any]) -> "Job":
        command = COMMANDS[name]
        options = shared_options(given, command.reads_labels)
        job = Job(command, source, options, own_options(command.options, given))
        return job.requiring(None if name == "check" else given.get("require"))

    def requiring(self, rules: Any, max_excluded: Any = None) -> "Job":
        """It refuses options that cannot be right, whatever the source holds."""
        job = replace(self, gate=[*self.gate, *checked(REQUIRE, rules)])
        if max_excluded is not None:
            most = checked(SHARED["max_excluded"], max_excluded)
            job = replace(job, options=replace(job.options, max_excluded=most))
        try:
            job.prepare(job.options)
        except OptionError:
            if not job._would_suit_a_list():
                raise
        return job

    def prepare(self, options: Options) -> Request:
        return request_for(self.command.name, options, self.gate, **self.own)

    def _would_suit_a_list(self) -> bool:
        """The score may turn out to be class scores."""
        with suppress(OptionError):
            if self.options.may_imply_classes:
                return bool(self.prepare(with_classes(self.options, self.options.classes)))
        return False

    @property
    def is_gate(self) -> bool:
        return self.command.name == "check" or bool(self.gate)

    def run(self) -> Answer:
        """The answer, with every warning."""
        with opened(self.source, self.options, self.prepare) as evaluation:
            answer = evaluation.run(self.prepare(evaluation.options), evaluation.options)
            about_input = evaluation.about_input(answer.leaves_rows_out)
            doubted = about_input + answer.warnings + about_decimals(evaluation, answer.request)
        return replace(answer, warnings=list(dict.fromkeys(doubted)))

    def view(self, answer: Answer) -> View:
        return answer.view(self.command.display)

    @contextmanager
    def streamed(self) -> Iterator[tuple[View, list[str]]]:
        """Rows that can be read once, and the warnings. A long result in DuckDB is not kept."""
        # A curve's periods are kept, to be looked through for gaps.
        has_gaps = self.options.time and self.command.name != "counts"
        if not self.command.streams or has_gaps or self.is_gate:
            answer = self.run()
            yield self.view(answer), answer.warnings
            return
        with (
            opened(self.source, self.options, self.prepare) as evaluation,
            duck.translated_errors(),
        ):
            request, options = self.prepare(evaluation.options), evaluation.options
            doubted = doubts.about_request(request, options, evaluation.profile)
            doubted += about_decimals(evaluation, request)
            if isinstance(evaluation.engine, duck.Duck):
                statement = evaluation.statement(request, options)
                relation = evaluation.engine.relation(statement.sql)
                view = View(relation, self.command.display, statement.leading)
            else:
                answer = evaluation.run(request, options)
                view = self.view(answer)
            yield view, evaluation.about_input() + doubted

    def sql(self, dialect: str | None) -> tuple[str, list[str]]:
        """The statement, and the warnings of any checks that ran."""
        source, options = self.source, self.options
        target = source.dialect if dialect is None else dialect_named(dialect)
        is_local = source.query is None and (source.paths or not isinstance(source.target, str))
        if target and source.database is None and not (target is DUCKDB and is_local):
            table = source.assumed_table(options, target, target)
            request = self.prepare(options)
            return statement_for(request, options, table, target, None).sql, option_warnings(
                request, options
            )
        if spark_frames.is_frame(source.labels):
            raise OptionError("Printed SQL needs a name for --labels. Give a table or a view.")
        with opened(source, options, self.prepare) as evaluation:
            request, options = self.prepare(evaluation.options), evaluation.options
            table, own = evaluation.table, evaluation.engine.dialect
            if table.temporary:
                raise OptionError(
                    "Printed SQL could not find this source, which is streamed or read from a "
                    "temporary copy. Save it as a plain UTF-8 CSV or a Parquet file."
                )
            if target not in (None, own):
                table = source.assumed_table(options, target or own, own)
            elif source.is_relation:
                table = replace(table, rows=exp.table_(frames.FRAME_NAME))
            doubted = doubts.about_request(request, options, evaluation.profile)
            statement = statement_for(request, options, table, target or own, evaluation.profile)
            text = spark_frames.VIEW_NAME.sub(frames.FRAME_NAME, statement.sql)
            return text, evaluation.about_input() + doubted
