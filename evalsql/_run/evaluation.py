"""An opened and checked source, on which requests run."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

from evalsql._checks import profile
from evalsql._checks.profile import Profile
from evalsql._commands.display import Display
from evalsql._commands.options import Options, with_classes
from evalsql._commands.request import Request, Warnings
from evalsql._commands.words import class_name
from evalsql._engines.base import Engine
from evalsql._engines.duck import Duck, translated_errors
from evalsql._errors import EngineError, EvalSQLError, InputError, shown
from evalsql._output.view import View
from evalsql._run import doubts, store
from evalsql._run.store import Stored
from evalsql._sources import lists
from evalsql._sources.source import Source
from evalsql._sources.table import Table
from evalsql._sql.dialects import DUCKDB, Dialect, quoted
from evalsql._statement import builder
from evalsql._statement.builder import Statement
from evalsql._statement.checked_source import source_sql_of
from evalsql._statement.keys import Key

_WAS_STOPPED = re.compile(r"cancel|interrupt|time ?out|timed out|exceeded", re.IGNORECASE)
_TYPES = {"double": "DOUBLE", "whole": "BIGINT", "text": "VARCHAR", "boolean": "BOOLEAN"}


@dataclass(frozen=True)
class Answer:
    statement: Statement
    stored: Stored
    warnings: list[str]
    """About this request and its result."""
    request: Request
    options: Options

    def view(self, usual: Display) -> View:
        return View(
            self.stored.relation,
            self.request.output.display or usual,
            self.statement.leading,
            self.stored.with_notes,
            classes=list(map(class_name, self.options.classes)),
            across=[key.source for key in self.statement.keys if key.kind == "across"],
            every=self.options.every,
            required=[each.subject for each in self.request.output.requirements],
        )

    @property
    def leaves_rows_out(self) -> bool:
        counted = "n_excluded" in [*self.statement.types, *self.stored.notes]
        return not counted or len(self.stored.with_notes.filter("n_excluded > 0")) > 0


@dataclass(frozen=True)
class Evaluation:
    """Its methods' `options` may leave out models and keys that the source was opened with."""

    engine: Engine
    table: Table
    options: Options
    profile: Profile
    of_source: list[str]
    """The warnings from opening it."""
    keeps_all_rows: bool
    """Whether the result has the rows with missing values, and so needs no warning of them."""

    def statement(self, request: Request, options: Options) -> Statement:
        return statement_for(request, options, self.table, self.engine.dialect, self.profile)

    def run(self, request: Request, options: Options) -> Answer:
        warnings = doubts.about_request(request, options, self.profile)
        source_sql = source_sql_of(self.table, self.profile, request, options, self.engine.dialect)
        statement = builder.build(request, options, source_sql, self.engine.dialect)
        if isinstance(self.engine, Duck):
            with translated_errors():
                stored = store.from_relation(self.engine.relation(statement.sql))
        else:
            rows = self.engine.fetch(statement.sql).rows
            order = _order_of(statement.keys, request, options)
            stored = store.from_rows(rows, _types_of(statement, request, options), order)
        stored = stored._replace(notes=request.warnings.columns)
        warnings += doubts.about_notes(options, stored)
        warnings += doubts.about_evidence(request, stored)
        warnings += doubts.about_periods(request, options, stored)
        warnings += doubts.about_models(request, options, self.profile, stored)
        return Answer(statement, stored, warnings, request, options)

    def about_input(self, may_lack_numbers: bool = True) -> list[str]:
        if self.keeps_all_rows:
            weights = [] if self.options.reads_labels else [self.options.weight, self.options.count]
            lacking = [name for name in weights if name and self._missing_numbers[name]]
            unweighed = [f"Rows that lack {shown(name)} count in missing_rate." for name in lacking]
            return self.of_source + unweighed + doubts.about_classes(self.profile)
        missing = self._missing_numbers if may_lack_numbers or self.profile.scores_checked else {}
        return self.of_source + doubts.about_input(self.profile, missing)

    @cached_property
    def _missing_numbers(self) -> dict[str, int]:
        return profile.missing_numbers(self.engine, self.table, self.options, self.profile)


def _types_of(statement: Statement, request: Request, options: Options) -> dict[str, str | None]:
    """Drivers spell types in many ways. The user's own keys keep theirs."""
    types: dict[str, str | None] = dict.fromkeys(statement.leading)
    types |= {"period": "DATE"} if options.time and "period" in types else {}
    types |= {"total": "BOOLEAN"} if options.total else {}
    kinds = statement.types | {
        name: request.output.types.get(name, "double") for name in request.warnings.columns
    }
    return types | {name: _TYPES[kind] for name, kind in kinds.items()}


def _order_of(keys: list[Key], request: Request, options: Options) -> list[str]:
    """DuckDB's order of groups, since engines sort text by their own rules."""
    kinds = ["total", "by", "period"] + (
        ["model", "across"] if request.input.across == "shown" else []
    )
    models = f"list_position([{', '.join(map(DUCKDB.text, options.models))}], model)"
    named = [(kind, key.name or "") for kind in kinds for key in keys if key.kind == kind]
    return [models if kind == "model" else quoted(name) for kind, name in named]


@contextmanager
def opened(
    source: Source, options: Options, prepare: Callable[[Options], Request | None]
) -> Iterator[Evaluation]:
    """The checks run anew each time, since the data may have changed.

    Class scores in the source change the options. `prepare` gives the only request for them, if
    there is just one.
    """
    warnings: list[str] = []
    with ExitStack() as stack:
        engine, table = source.open(stack, options, warnings.append)

        def checked(table: Table) -> Evaluation:
            settled = _settled(options, table)
            only = prepare(settled)
            found = profile.take(engine, table, settled, only)
            keeps_all_rows = only is not None and only.input.keeps_all_rows
            return Evaluation(engine, table, settled, found, warnings, keeps_all_rows)

        try:
            evaluation = checked(table)
        except EvalSQLError as error:
            # Other engines don't tell us types, and a look for lists would cost every run a scan.
            listed = None
            if not (isinstance(engine, Duck) or _WAS_STOPPED.search(str(error))):
                with suppress(EngineError):
                    listed = lists.in_warehouse(engine, table, options)
            if listed is None:
                raise
            evaluation = checked(listed)
        yield evaluation


def _settled(options: Options, table: Table) -> Options:
    if table.class_scores:
        return with_classes(options, list(table.class_scores))
    if options.has_class_scores:
        raise InputError(
            f"{shown(options.models[0])} is no list of scores, one for each class. For columns "
            "of scores use --class-score, and for predicted classes --prediction."
        )
    return options


def statement_for(
    request: Request, options: Options, table: Table, dialect: Dialect, found: Profile | None
) -> Statement:
    """Without the notes, which only a run reads."""
    source_sql = source_sql_of(table, found, request, options, dialect)
    return builder.build(replace(request, warnings=Warnings()), options, source_sql, dialect)
