"""Delta and Iceberg tables, streamed from one snapshot by their makers' libraries."""

import os
import re
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection
from sqlglot import exp

from evalsql._engines.duck import Duck
from evalsql._errors import InputError, missing_extra, shown
from evalsql._input.sources import folders
from evalsql._input.sources.needs import Needs
from evalsql._input.sources.stores import Store, reading
from evalsql._input.sources.table import Field, RawTable, fields_of, find

_METADATA_FILE = re.compile(r"v?(\d+)(-.*|\.gz)?\.metadata\.json")
_USE_ITS_ENGINE = "Read it through its engine with --db, or export it to Parquet."


class LakeTable(NamedTuple):
    format: str
    location: str
    """Delta's folder, or Iceberg's metadata file."""


class _Scan(NamedTuple):
    schema: Any
    batches: Callable[[], Iterator[Any]]


class _Stream:
    """Starts the scan again each time that DuckDB asks."""

    def __init__(self, scan: _Scan) -> None:
        self._scan = scan

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from pyarrow import RecordBatchReader

        schema, batches = self._scan
        return RecordBatchReader.from_batches(schema, batches()).__arrow_c_stream__()


def table_at(source: str, store: Store | None, warn: Callable[[str], None]) -> LakeTable | None:
    location = store.url if store else os.path.abspath(os.path.expanduser(source))
    if _METADATA_FILE.fullmatch(os.path.basename(location)) and (store or _is_iceberg(location)):
        return LakeTable("Iceberg", location)
    table_format = store.table_format() if store else folders.table_format_of(location)
    if table_format == "Delta":
        return LakeTable("Delta", location)
    if table_format == "Iceberg":
        names = store.names_in("metadata") if store else os.listdir(f"{location}/metadata")
        return LakeTable("Iceberg", f"{location}/metadata/{_latest(source, names, warn)}")
    return None


def _is_iceberg(path: str) -> bool:
    return os.path.isfile(path) and os.path.basename(os.path.dirname(path)) == "metadata"


def _latest(source: str, names: list[str], warn: Callable[[str], None]) -> str:
    files = [match for match in map(_METADATA_FILE.fullmatch, names) if match]
    versions = {int(match[1]): match[0] for match in files}
    advice = "Give the .metadata.json file that its catalog names."
    # A number comes twice after a failed commit, or where a table was dropped and made again.
    if not files or len(versions) < len(files):
        raise InputError(
            f"Cannot tell the current snapshot of the Iceberg table {shown(source, 200)}. {advice}"
        )
    latest = versions[max(versions)]
    # Without a catalog, a commit is the renaming of its file to `v7.metadata.json`.
    if not latest.startswith("v"):
        warn(
            f"Read the Iceberg table's last file, {shown(latest, 200)}, which may be "
            f"uncommitted. {advice}"
        )
    return latest


def read(connection: DuckDBPyConnection, table: LakeTable, needs: Needs) -> RawTable:
    scan_of = _delta if table.format == "Delta" else _iceberg
    with reading(table.location, f"Read this {table.format} table through its engine with --db."):
        scan = scan_of(table.location, needs)
    name = f"evalsql_{uuid.uuid4().hex}"
    connection.register(name, _Stream(scan))
    rows = exp.table_(name)
    fields = fields_of(Duck(connection.sql).describe(rows), scan.schema.names)
    return RawTable(rows, fields, temporary=True)


def _used(headers: list[str], needs: Needs) -> list[str]:
    for column in needs.required:
        find(column, [Field(header, header) for header in headers])
    return list(filter(needs.may_read, headers)) or headers


def _delta(location: str, needs: Needs) -> _Scan:
    try:
        from deltalake import DeltaTable
        from pyarrow import fs, schema
    except ImportError:
        raise missing_extra("Reading a Delta table", "delta", "deltalake pyarrow") from None

    table = DeltaTable(location)
    features = set(table.protocol().reader_features or ())
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        features.add("columnMapping")
    if refused := sorted(features & {"columnMapping", "deletionVectors"}):
        raise InputError(
            f"The Delta table {shown(location, 200)} uses {' and '.join(refused)}, which evalsql "
            f"cannot honour. {_USE_ITS_ENGINE}"
        )
    # The default filesystem calls back into Python for every read.
    local = None if "://" in location else fs.SubTreeFileSystem(location, fs.LocalFileSystem())
    dataset = table.to_pyarrow_dataset(filesystem=local)
    columns = _used(dataset.schema.names, needs)

    def batches() -> Iterator[Any]:
        # A file at a time, since a scan of the whole dataset reads ahead without a limit.
        for file in dataset.get_fragments():
            yield from file.to_batches(schema=dataset.schema, columns=columns)

    return _Scan(schema(map(dataset.schema.field, columns)), batches)


def _iceberg(location: str, needs: Needs) -> _Scan:
    try:
        from pyiceberg.io.pyarrow import ArrowScan, schema_to_pyarrow
        from pyiceberg.table import StaticTable
    except ImportError:
        raise missing_extra("Reading an Iceberg table", "iceberg", "pyiceberg pyarrow") from None

    # So that it finds the credentials that listed its folder.
    through_fsspec = {"py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO"}
    table = StaticTable.from_metadata(location, through_fsspec if "://" in location else {})
    columns = _used([field.name for field in table.schema().fields], needs)
    scan = table.scan(selected_fields=tuple(columns))
    # This refuses equality deletes.
    files = list(scan.plan_files())
    schema = schema_to_pyarrow(scan.projection())
    reader = ArrowScan(table.metadata, table.io, scan.projection(), scan.row_filter)

    def batches() -> Iterator[Any]:
        # A file at a time, since pyiceberg holds in memory all the files that it is given.
        for file in files:
            yield from (batch.cast(schema) for batch in reader.to_record_batches([file]))

    return _Scan(schema, batches)
