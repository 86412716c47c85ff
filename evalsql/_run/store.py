"""Keeps finished results in a private DuckDB, so that they outlive their source's connection."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from numbers import Number
from typing import Any, NamedTuple
from uuid import UUID

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from evalsql._engines.duck import shared_cursor, translated_errors
from evalsql._sql.dialects import quoted

_KINDS: tuple[Any, ...] = (
    bool,
    Number,
    str,
    bytes | bytearray | memoryview,
    date,
    time,
    timedelta,
    UUID,
)


class Stored(NamedTuple):
    connection: DuckDBPyConnection
    """It owns the temporary table, which is freed with it."""
    notes: Sequence[str] = ()
    """The table's last columns, which are no part of the result."""

    @property
    def with_notes(self) -> DuckDBPyRelation:
        return self.connection.table("result")

    @property
    def relation(self) -> DuckDBPyRelation:
        table = self.with_notes
        return table.project(f"* EXCLUDE ({', '.join(self.notes)})") if self.notes else table


def _keep(cursor: DuckDBPyConnection, relation: DuckDBPyRelation) -> Stored:
    # Python would need pytz to fetch a key with a time zone.
    columns = [
        f"timezone('UTC', {name}) AS {name}" if "TIME ZONE" in str(type_) else name
        for name, type_ in zip(map(quoted, relation.columns), relation.types, strict=True)
    ]
    cursor.register("incoming", relation)
    cursor.execute(f"CREATE TEMP TABLE result AS SELECT {', '.join(columns)} FROM incoming")
    cursor.unregister("incoming")
    return Stored(cursor)


def from_relation(relation: DuckDBPyRelation) -> Stored:
    cursor = shared_cursor()
    with translated_errors():
        return _keep(cursor, cursor.from_arrow(relation.__arrow_c_stream__()))


def from_rows(
    rows: Sequence[Sequence[Any]], types: Mapping[str, str | None], sort_by: Sequence[str]
) -> Stored:
    """Rows from a driver, given DuckDB's types, and sorted by these terms."""
    cursor = shared_cursor()
    values = [_of_one_type([row[at] for row in rows]) for at in range(len(types))]
    columns = [
        f"unnest({f'CAST(? AS {type_}[])' if type_ else '?'}) AS {quoted(name)}"
        for name, type_ in types.items()
    ]
    order = ", ".join([*sort_by, "evalsql_row"])
    with translated_errors():
        cursor.execute(
            f"CREATE TEMP TABLE fetched AS SELECT {', '.join(columns)}, "
            f"unnest(range({len(rows)})) AS evalsql_row",
            values,
        )
        stored = _keep(
            cursor, cursor.sql(f"SELECT * EXCLUDE evalsql_row FROM fetched ORDER BY {order}")
        )
        cursor.execute("DROP TABLE fetched")
    return stored


def _of_one_type(values: list[Any]) -> list[Any]:
    """As text, if a column mixes types, as in SQLite or JSON, or has one that DuckDB lacks."""
    kinds = _kinds(values)
    if len(kinds) <= 1 and all(kind is not None for kind, _ in kinds):
        return values
    return [None if value is None else _text(value) for value in values]


def _kinds(values: list[Any], depth: int = 0) -> set[tuple[object, int]]:
    """Each value's entry in _KINDS, or None, with how deep in lists it lies."""
    types = set(map(type, values)) - {type(None)}
    kinds: set[tuple[object, int]] = {
        (next((kind for kind in _KINDS if issubclass(type_, kind)), None), depth)
        for type_ in types - {list}
    }
    if list in types:
        items = [item for value in values if type(value) is list for item in value]
        kinds |= _kinds(items, depth + 1) or {(list, depth)}
    return kinds


def _text(value: object) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
