"""A source as SQL text, with whatever the input checks have learned about it."""

import re
from dataclasses import dataclass, field
from typing import Any

from evalsql._commands.options import Options, bracketed
from evalsql._sql.spelling import Spelling


@dataclass(frozen=True)
class Reading:
    rows: str
    """From FROM to the end of any join."""
    filter: str | None
    columns: dict[tuple[str, str], str]
    """By role and name."""
    types: dict[tuple[str, str], str] = field(default_factory=dict)
    """DuckDB's names for them, where they are known."""
    rereadable: bool = True
    is_checked: bool = False
    """If not, classes go by how the options spell them, and the statement guards itself."""
    outcomes: dict[str, str] = field(default_factory=dict)
    """For each column of classes, SQL for 1, 0, or NULL where a row is left out."""
    facts: list[str] = field(default_factory=list)
    """What a plan may take for granted about the data."""
    short_keys: list[str] = field(default_factory=list)
    """The integer keys that fit 16 bits."""
    score_ends: list[dict[str, Any]] = field(default_factory=list)
    """The rows of sql/steps/score_ends.sql, if they are known."""


def of_relation(relation: str, options: Options, dialect: Spelling) -> Reading:
    """For dbt, whose relations and filters are in the engine's SQL already."""
    table = re.findall(r"\w*", "." + relation.strip("`"))[-2].lower()
    # BigQuery reads a column that has its table's name as the whole row.
    is_shadowed = table in [each.name.lower() for each in options.wanted]
    return Reading(
        relation + (" AS evalsql_table" if is_shadowed and dialect.name == "bigquery" else ""),
        None if options.where is None else bracketed(options.where),
        {(each.role, each.name): dialect.named(each.name) for each in options.wanted},
    )
