"""Which files a folder or a glob stands for."""

import glob
import itertools
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from evalsql._errors import InputError, shown

# No table would be called by these, as it might be by `ml.tab`.
_SURE_KINDS = {
    **dict.fromkeys((".csv", ".tsv"), "text"),
    **dict.fromkeys((".json", ".jsonl"), "json"),
    ".parquet": "parquet",
    ".xlsx": "workbook",
}
_KINDS = {
    **_SURE_KINDS,
    **dict.fromkeys((".tab", ".txt"), "text"),
    **dict.fromkeys((".parq", ".pq"), "parquet"),
    ".ndjson": "json",
    **dict.fromkeys((".xlsm", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".duckdb", ".ddb", ".db", ".sqlite", ".sqlite3"), "database"),
}
_TABLE_LOGS = {
    "a Delta": "_delta_log",
    "an Iceberg": "metadata/*.metadata.json*",
    "a Hudi": ".hoodie",
}


class Listing(NamedTuple):
    files: list[Path]
    left_out: list[Path]
    """What is not read, although it may hold data."""


def kind_of(path: Path) -> str | None:
    # Hive and Athena give their Parquet files no extension.
    if not path.suffix and os.path.isfile(path) and os.access(path, os.R_OK):
        with path.open("rb") as file:
            return "parquet" if file.read(4) == b"PAR1" else None
    return _KINDS.get(_extension(path.name))


def is_file_name(name: str) -> bool:
    return _extension(name) in _SURE_KINDS


def _extension(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def listing_of(source: str) -> Listing:
    """A file, the files of a glob, or the Parquet files in a folder."""
    source = os.path.expanduser(source)
    if os.path.isdir(source):
        return _in_folders([Path(source)])
    if os.path.exists(source):
        return Listing([Path(source)], [])
    matched, skipped = _matches(source)
    files = [path for path in matched if os.path.isfile(path)]
    entered = {folder for path in matched for folder in path.parents}
    folders = [path for path in matched if os.path.isdir(path) and path not in entered]
    # Spark's `scores.parquet` is a folder, whereas `archive` beside some files is no part of them.
    passed_over = [path for path in folders if files and kind_of(path) != "parquet"]
    inside = _in_folders(path for path in folders if path not in passed_over)
    return Listing(sorted(files + inside.files), skipped + passed_over + inside.left_out)


def _in_folders(folders: Iterable[Path]) -> Listing:
    files, left_out = [], []
    for folder in folders:
        matched, skipped = _matches(os.path.join(glob.escape(str(folder)), "**", "*"))
        left_out += skipped
        for path in matched:
            if os.path.isdir(path):
                # One that cannot be listed stays, to be refused like a file that cannot be read.
                files += [] if os.access(path, os.R_OK) else [path]
            elif kind_of(path) == "parquet":
                files.append(path)
            else:
                left_out.append(path)
    return Listing(files, left_out)


def _matches(pattern: str) -> tuple[list[Path], list[Path]]:
    """What Spark and Arrow would see, and the hidden files beside it that are named like data."""
    parts = Path(pattern).parts
    fixed = len(list(itertools.takewhile(lambda part: not glob.has_magic(part), parts)))
    spelled_out = [part for part in parts[fixed:] if part.startswith(("_", "."))]

    def is_hidden(name: str) -> bool:
        is_partition = name.startswith("_") and "=" in name
        is_asked_for = any(fnmatchcase(name, part) for part in spelled_out)
        return name.startswith(("_", ".")) and not is_partition and not is_asked_for

    found = [
        path
        for path in map(Path, sorted(set(glob.glob(pattern, recursive=True))))
        if not any(map(is_hidden, path.parts[fixed:-1]))
    ]
    return (
        [path for path in found if not is_hidden(path.name)],
        [path for path in found if is_hidden(path.name) and path.suffix and kind_of(path)],
    )


def refuse_table_formats(source: str, listing: Listing) -> None:
    """Their folders keep the files of deleted rows, and only a log says which those are."""
    if os.path.isfile(os.path.expanduser(source)):
        return
    for folder in _folders_above([*listing.files, *listing.left_out]):
        for table_format, log in _TABLE_LOGS.items():
            if glob.glob(os.path.join(glob.escape(str(folder)), log)):
                raise InputError(
                    f"{shown(folder, 200)} is {table_format} table, whose files may hold deleted "
                    "rows. Export it to Parquet, or read it through its engine with --db."
                )


def _folders_above(paths: Iterable[Path]) -> list[Path]:
    # With links followed and not, since either the table or its data folder may be one.
    nearest = {
        Path(absolute(folder))
        for folder in {path.parent for path in paths}
        for absolute in (os.path.abspath, os.path.realpath)
    }
    return sorted(nearest.union(*(folder.parents for folder in nearest)))
