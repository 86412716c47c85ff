"""Where the predictions are, and how to open that as an engine and a table."""

import os
import re
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation
from sqlglot import exp

from evalsql._commands.options import Options, Role, Wanted
from evalsql._engines import duck
from evalsql._engines.base import Engine
from evalsql._engines.connect import connect
from evalsql._errors import EngineError, InputError, OptionError, shown
from evalsql._input.sources import cells, frames
from evalsql._input.sources.files import Files, paths_of
from evalsql._input.sources.folders import is_file_name
from evalsql._input.sources.table import Column, Field, RawTable, Table, fields_of, find
from evalsql._sql import user_sql
from evalsql._sql.dialects import DUCKDB, Dialect

_QUOTED = re.compile(r"""(['"])([^'"\0]+\.\w+)\1""")
_NOT_ALLOWED = re.compile(r"denied|permission|privilege|not authorized", re.IGNORECASE)
_FITTING_TYPES = {
    Role.NUMBER: (
        r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*\)|BOOLEAN|ENUM.*\)|\"NULL\"",
        "numbers",
    ),
    Role.TIME: (r"DATE|TIMESTAMP[\w ]*", "dates or timestamps"),
    Role.CLASS: (r"(?!STRUCT|MAP|UNION|DATE|TIME|BLOB).*[^\]]", "classes"),
}


@dataclass(frozen=True)
class Source:
    target: Any
    """A path, a table's name or a table in memory; None with a query."""
    query: str | None
    database: Any = field(repr=False)
    dialect: Dialect | None
    encoding: str | None
    sheet: str | None
    settings: dict[str, str]

    def __post_init__(self) -> None:
        if (self.target is None) == (self.query is None):
            raise OptionError("Give one source: a file, a table with --db, or --query.")

    @property
    def paths(self) -> list[Path]:
        """The local files that are read, as far as we can tell."""
        named = self.target if self.database is None else self.database
        names = [quoted for _, quoted in _QUOTED.findall(self.query or "")]
        if isinstance(named, str | os.PathLike):
            name = re.sub(r"^(duckdb|sqlite):///", "", os.fspath(named))
            names.append("/dev/stdin" if name == "-" else name)
        return [path for name in names for path in paths_of(name)]

    @property
    def is_relation(self) -> bool:
        return isinstance(self.target, DuckDBPyRelation)

    def open(
        self, stack: ExitStack, options: Options, warn: Callable[[str], None]
    ) -> tuple[Engine, Table]:
        with duck.translated_errors():
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evalsql-")))
        engine: Engine
        if self.is_relation:
            if self.settings:
                raise OptionError("A relation runs in its own connection. Set limits there.")
            engine, view = duck.over_relation(stack, self.target)
            rows = exp.table_(view)
            raw = RawTable(rows, fields_of(engine.describe(rows), self.target.columns))
            return engine, _bound(engine, raw, options)
        if self.database is not None:
            engine = connect(stack, self.database, self.dialect, scratch, self.settings)
            return engine, self._looked_up(engine, options)
        if self.dialect not in (None, DUCKDB):
            raise OptionError("--dialect needs --sql to print the statement, or --db to run it.")
        connection = duck.own_connection(stack, scratch, self.settings)
        engine = duck.Duck(connection.sql)
        if self.query is not None:
            return engine, self._looked_up(engine, options)
        if not isinstance(self.target, str):
            return engine, _bound(engine, frames.read(connection, self.target, options), options)
        with duck.translated_errors():
            files = Files(
                self.target, options, scratch, encoding=self.encoding, sheet=self.sheet, warn=warn
            )
            try:
                return engine, _bound(engine, files.read(engine), options)
            except duck.RefusedInputError:
                if files.kind != "text":
                    raise
                # DuckDB's reader is strict. Python's says which line is wrong, if any is.
                return engine, _bound(engine, files.read(engine, restate=True), options)

    def unseen(self, options: Options, dialect: Dialect, written_in: Dialect) -> Table:
        """The table as the options spell it, without looking at any database."""
        name = self.target if isinstance(self.target, str) else frames.FRAME_NAME
        if self.database is None and is_file_name(name):
            # A file stands for the table that it would be loaded into.
            name = Path(name).name.partition(".")[0]
        rows = self._rows(name, dialect, written_in)
        # SQLite reads an unknown name in quotes as a string, unless it has a table before it.
        owner = rows.args.get("alias", rows).this if dialect.name == "sqlite" else None
        columns = {
            (role, column): Column(exp.column(dialect.identifier(column), owner))
            for role, column, _ in options.wanted
        }
        where = _where(options, written_in, dialect)
        table = Table(rows, where, columns, rereadable=self.query is None)
        if dialect.name == "bigquery":
            return _unshadowed(table, _where(options, written_in, None), None)
        return table

    def _rows(self, name: Any, dialect: Dialect, written_in: Dialect) -> exp.Expr:
        if self.query is not None:
            return user_sql.subquery(self.query, written_in, dialect)
        if not isinstance(name, str):
            raise OptionError("With a connection, the source is a table's name.")
        return dialect.table(name)

    def _looked_up(self, engine: Engine, options: Options) -> Table:
        rows = self._rows(self.target, engine.dialect, engine.dialect)
        if isinstance(engine, duck.Duck):
            headers = None if self.query is None else engine.columns(rows.this)
            fields = fields_of(engine.describe(rows), headers)
        else:
            fields = _probed(engine, rows, options)
        table = _bound(engine, RawTable(rows, fields), options)
        if engine.dialect.name == "bigquery":
            table = _unshadowed(table, _where(options, engine.dialect, None), fields)
        return replace(table, rereadable=self.query is None)


def _probed(engine: Engine, rows: exp.Expr, options: Options) -> list[Field]:
    """The columns, from a query for no rows. It has the filter, which some tables require."""
    dialect = engine.dialect

    def names(columns: dict[tuple[Role, str], Column]) -> list[str]:
        table = Table(rows, _where(options, dialect, dialect), columns)
        if dialect.name == "bigquery":
            table = _unshadowed(table, _where(options, dialect, None), None)
        values = dict.fromkeys(column.value for column in table.columns.values())
        no_rows = table.read(exp.select(*values or ["*"])).limit(0)
        return engine.fetch(dialect.render(no_rows)).names

    try:
        return [Field(name, name) for name in names({})]
    except EngineError as error:
        if not _NOT_ALLOWED.search(str(error)):
            raise
    # The role may have grants on only some columns, so ask for those that the options spell.
    spelt = {name: dialect.identifier(name) for _, name, _ in options.wanted}
    names({(role, name): Column(exp.column(spelt[name])) for role, name, _ in options.wanted})
    return [Field(name, identifier.name) for name, identifier in spelt.items()]


def _unshadowed(table: Table, where: exp.Expr | None, fields: list[Field] | None) -> Table:
    """BigQuery reads a column that has its table's name as the whole row."""
    name = table.rows.alias_or_name.rpartition(".")[2]

    def is_shadowed(column: exp.Expr) -> bool:
        return column.name.lower() == name.lower() and not column.args.get("table")

    filtered = [] if where is None else list(where.find_all(exp.Column))
    used = [*filtered, *(column.value for column in table.columns.values())]
    exists = fields is None or any(each.name.lower() == name.lower() for each in fields)
    if not (exists and any(map(is_shadowed, used))):
        return table
    # A filter such as `churn.region = 'EU'` needs the table to keep its name.
    is_named = any(c.table and c.parts[0].name.lower() == name.lower() for c in filtered)
    alias = exp.to_identifier(name if is_named else "evalsql_table", quoted=is_named)
    rows = table.rows.copy()
    rows.set("alias", exp.TableAlias(this=alias))
    columns = {
        key: Column(exp.column(column.value.this, alias)) if is_shadowed(column.value) else column
        for key, column in table.columns.items()
    }
    return replace(table, rows=rows, columns=columns)


def _where(options: Options, written_in: Dialect, runs_on: Dialect | None) -> exp.Expr | None:
    return None if options.where is None else user_sql.condition(options.where, written_in, runs_on)


def _bound(engine: Engine, raw: RawTable, options: Options) -> Table:
    # A filter on text is rewritten, to give its columns their types.
    where = _where(options, engine.dialect, None if raw.is_text else engine.dialect)
    if isinstance(engine, duck.Duck):
        table = cells.tidy(engine, raw, options.wanted, where)
        for wanted in options.wanted:
            _check_type(wanted, table.columns[wanted.role, wanted.name])
        return table
    columns = {
        (wanted.role, wanted.name): Column(engine.dialect.column(find(wanted, raw.fields).name))
        for wanted in options.wanted
    }
    return Table(raw.rows, where, columns)


def _check_type(wanted: Wanted, column: Column) -> None:
    pattern, description = _FITTING_TYPES.get(wanted.role, (".*", ""))
    if not re.fullmatch(pattern, column.type or "", re.DOTALL):
        raise InputError(
            f"{wanted.flag} needs {description}, but {shown(wanted.name)} has the type "
            f"{shown(column.type)}. Choose another column, or convert it with --query."
        )
