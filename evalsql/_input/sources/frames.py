"""pandas, Polars and Arrow tables, read in place by DuckDB."""

from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyConnection
from sqlglot import exp

from evalsql._commands.options import Options
from evalsql._engines.duck import Duck, translated_errors
from evalsql._errors import OptionError
from evalsql._input.sources.table import Field, RawTable, fields_of, find, folded

FRAME_NAME = "predictions"
"""What printed SQL calls a table that has no name."""


class ArrowStream:
    """Shows DuckDB or Polars only Arrow's stream interface, for which neither needs pyarrow."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__()


def rereadable(source: Any) -> Any:
    """The source, in a form that can be scanned more than once."""
    library = type(source).__module__.partition(".")[0]
    if library == "pyspark":
        raise OptionError(
            "Give a Spark DataFrame a name with createOrReplaceTempView, "
            "then pass that name and connection=spark."
        )
    if library == "polars" and hasattr(source, "collect"):
        return source.collect()
    if library == "pyarrow" and hasattr(source, "read_all"):
        return source.read_all()
    return source


def read(connection: DuckDBPyConnection, frame: Any, options: Options) -> RawTable:
    is_pandas = hasattr(frame, "iloc") and hasattr(frame, "columns")
    if not is_pandas and not hasattr(frame, "__arrow_c_stream__"):
        raise OptionError(
            f"Cannot read a {type(frame).__name__}. The source is a path, a table's name, "
            "a DuckDB relation, or a pandas, Polars or Arrow table."
        )
    headers = None
    if is_pandas or type(frame).__module__.partition(".")[0] in ("polars", "pyarrow"):
        is_arrow = not is_pandas and hasattr(frame, "column_names")
        headers = list(map(str, frame.column_names if is_arrow else frame.columns))
        # DuckDB refuses a whole table for one column of a type that it lacks.
        used = _positions_used(headers, options)
        headers = [headers[at] for at in used]
        if is_pandas:
            frame = _in_plain_types(frame.iloc[:, used])
        else:
            frame = frame.select(used) if is_arrow else frame[:, used]
    with translated_errors():
        connection.register(FRAME_NAME, frame if is_pandas else ArrowStream(frame))
    rows = exp.table_(FRAME_NAME)
    return RawTable(rows, fields_of(Duck(connection.sql).describe(rows), headers))


def _positions_used(headers: Sequence[str], options: Options) -> list[int]:
    fields = [Field(header, header) for header in headers]
    names = {find(column, fields).header for column in options.wanted}
    where = folded(options.where or "").replace('""', '"')
    return [
        at
        for at, header in enumerate(headers)
        if header in names or (where and folded(header) in where) or "columns(" in where
    ]


def _in_plain_types(frame: Any) -> Any:
    """pandas' own types: what `cut` and `to_period` give, and sparse columns."""
    frame = frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        column = frame.iloc[:, at]
        if str(dtype).startswith("Sparse"):
            frame.isetitem(at, column.sparse.to_dense())
        elif str(dtype).startswith(("period", "interval")):
            frame.isetitem(at, column.astype("string"))
        elif str(dtype) == "category" and str(dtype.categories.dtype).startswith("interval"):
            frame.isetitem(at, column.cat.rename_categories(str))
    return frame
