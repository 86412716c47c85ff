"""Reads --thresholds. A table is joined where it is; a file or a frame is written into the SQL."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evalsql._commands.option_rules import shared_options
from evalsql._commands.options import Options, Role
from evalsql._engines import duck
from evalsql._engines.base import Engine
from evalsql._errors import InputError, listed, shown
from evalsql._sources import column_lookup, frames, spark_frames, threshold_table
from evalsql._sources.columns_needed import ColumnsNeeded
from evalsql._sources.files import Files
from evalsql._sources.folders import is_file_name
from evalsql._sources.table import Column
from evalsql._sources.threshold_table import ThresholdTable
from evalsql._sql.dialects import DUCKDB, Dialect

_WHOLE_TYPES = r"U?(TINY|SMALL|BIG)INT|U?INTEGER"
_EVERY_COLUMN = ColumnsNeeded([], ["threshold"], "", [], patterns=["*"])


@dataclass(frozen=True, eq=False)
class InMemory:
    """A frame, with a name for the header of printed SQL."""

    frame: Any

    def __str__(self) -> str:
        return "as written below"


@dataclass(frozen=True)
class Thresholds:
    keys: list[str]
    model: str | None
    """The key that names a score, if one does."""
    rows: list[tuple[Any, ...]]
    """For each row, its keys as text and then its threshold. Empty if the table was not read."""
    table: str | None = None
    """The table's name, if it is in the database."""
    column: str = "threshold"

    @property
    def source_keys(self) -> list[str]:
        return [key for key in self.keys if key != self.model]

    @property
    def models(self) -> list[str]:
        if self.model is None:
            return []
        return list(dict.fromkeys(row[self.keys.index(self.model)] for row in self.rows))

    def refuse_other_models(self, names: list[str], noun: str = "model") -> None:
        for name in (name for name in names if self.models and name not in self.models):
            raise InputError(
                f"--thresholds has none for the {noun} {shown(name)}, only for "
                f"{listed(self.models)}."
            )

    def as_sql(
        self, columns: Mapping[tuple[Role, str], Column], dialect: Dialect
    ) -> ThresholdTable:
        if self.table is not None:
            name = dialect.render(dialect.table(self.table))
            return threshold_table.in_database(name, self.keys, self.model, self.column, dialect)
        names = {key: f"evalsql_for_{at + 1}" for at, key in enumerate(self.source_keys)}
        cells, typed = {}, []
        for at, key in enumerate(self.keys):
            texts = [row[at] for row in self.rows]
            kind = (columns[Role.KEY, key].type if key in names else None) or ""
            # Whole numbers are joined faster as they are.
            is_whole = re.fullmatch(_WHOLE_TYPES, kind) and all(
                text is None or re.fullmatch(r"0|-?[1-9]\d{0,17}", text) for text in texts
            )
            typed += [key] if is_whole or kind == "VARCHAR" else []
            null = dialect.expand("as_whole" if is_whole else "as_text", "NULL")
            cells[names.get(key, "evalsql_for_model")] = [
                null if text is None else text if is_whole else _text(text, dialect)
                for text in texts
            ]
        cells["evalsql_given"] = [dialect.literal(row[-1]) for row in self.rows]
        rows = [list(row) for row in zip(*cells.values(), strict=True)]
        sql = dialect.table_of("evalsql_thresholds", list(cells), rows)
        return ThresholdTable(sql, self.source_keys, self.model is not None, typed)


def _text(value: str, dialect: Dialect) -> str:
    text = dialect.text(value)
    return dialect.expand("exact_spelling", text) if dialect.name == "mysql" else text


def named(given: Any) -> Any:
    """The option's value as a path, a table's name, or something in memory."""
    if given is None or isinstance(given, str | InMemory):
        return given
    if isinstance(given, os.PathLike):
        return os.fspath(given)
    return InMemory(frames.rereadable(given.toPandas() if spark_frames.is_frame(given) else given))


def is_local(given: Any) -> bool:
    return isinstance(given, InMemory) or is_file_name(given)


def read_locally(options: Options, warn: Callable[[str], None]) -> Thresholds:
    try:
        keys, rows = _read(options.thresholds, warn, from_copy=False)
    except duck.RefusedInputError:
        # DuckDB's reader is strict. Python's says which line is wrong, if any is.
        keys, rows = _read(options.thresholds, warn, from_copy=True)
    return _checked(keys, rows, options)


def _read(
    given: Any, warn: Callable[[str], None], from_copy: bool
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The keys and rows of a file or frame of thresholds.

    It gets its own connection, before the source: its keys say which source columns to read.
    """
    with ExitStack() as stack, duck.translated_errors():
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evalsql-")))
        connection = duck.own_connection(stack, scratch, {})
        if isinstance(given, InMemory):
            raw = frames.read(connection, given.frame, _EVERY_COLUMN, "thresholds")
        else:
            settings: Any = {"encoding": None, "sheet": None, "no_header": False, "warn": warn}
            raw = Files(connection, given, _EVERY_COLUMN, scratch, **settings).read(from_copy)
        keys = threshold_table.keys_among([field.header for field in raw.fields])
        engine = duck.Duck(connection.sql)
        reading = replace(shared_options({"score": "threshold"}, False), by=keys)
        table = column_lookup.table_for(engine, raw, reading)
        values = [_key_text(table.columns[Role.KEY, key]) for key in keys]
        number = DUCKDB.render(table.columns[Role.NUMBER, "threshold"].value)
        values.append(DUCKDB.expand("printed_number_in", number))
        where = "" if table.where is None else " WHERE " + DUCKDB.render(table.where)
        select = f"SELECT {', '.join(values)} FROM {DUCKDB.render(table.rows)}{where}"
        return keys, engine.fetch(select).rows


def _key_text(column: Column) -> str:
    """SQL for a key as text. A frame's 7.0 becomes 7, and its NaN becomes NULL."""
    text = DUCKDB.expand("as_text", DUCKDB.expand("key_in", DUCKDB.render(column.value)))
    return DUCKDB.expand("join_key", text) if column.type in ("FLOAT", "DOUBLE") else text


def read_table(engine: Engine, options: Options) -> Thresholds:
    dialect = engine.dialect
    name = dialect.render(dialect.table(options.thresholds))
    columns = engine.fetch(f"SELECT * FROM {name} LIMIT 0").names
    keys = threshold_table.keys_among(columns)
    column = columns[len(keys)]
    values = [dialect.expand("key_text", dialect.named(key)) for key in keys]
    values += [dialect.expand("as_text", dialect.named(column))]
    values += [dialect.expand("number_in", dialect.named(column))]
    listing = ", ".join(f"{value} AS evalsql_{at}" for at, value in enumerate(values))
    rows = []
    for *key, text, number in engine.fetch(f"SELECT {listing} FROM {name}").rows:
        if number is None and text is not None and text.lower() != "nan":
            raise InputError(f"--thresholds holds the threshold {shown(text)}, which is no number.")
        rows.append((*(k.decode() if isinstance(k, bytes) else k for k in key), number))
    return replace(_checked(keys, rows, options), table=options.thresholds, column=column)


def assumed(options: Options) -> Thresholds:
    """The thresholds for printed SQL. A file or frame is read; a table's keys are assumed."""
    if is_local(options.thresholds):
        return read_locally(options, lambda _: None)
    keys = threshold_table.assumed_keys(options)
    return Thresholds(keys, threshold_table.model_key(keys, options, False), [], options.thresholds)


def _checked(keys: list[str], rows: list[tuple[Any, ...]], options: Options) -> Thresholds:
    if not rows:
        raise InputError("--thresholds has no rows.")
    for key, times in Counter(row[:-1] for row in rows).most_common(1):
        if times > 1 and not keys:
            raise InputError(
                f"--thresholds has {times:,} rows and no key. Put its keys before 'threshold'."
            )
        if times > 1:
            raise InputError(
                f"The key {key_named(keys, key)} is {times:,} times in --thresholds. Keep one row "
                "a key, or put another key before 'threshold'."
            )
    given = Thresholds(keys, threshold_table.model_key(keys, options, False), rows)
    if options.model_column is not None or options.multilabel:
        # The source's models or tags are known only once it is open.
        return given
    if len(options.scores) == 1 and options.scores[0] not in given.models:
        # A `model` that does not name the one score is a column of the source.
        return replace(given, model=None)
    given.refuse_other_models(options.scores)
    return given


def key_named(names: list[str], values: tuple[Any, ...]) -> str:
    return ", ".join(
        f"{shown(name)[1:-1]} = {'NULL' if value is None else shown(value)}"
        for name, value in zip(names, values, strict=True)
    )
