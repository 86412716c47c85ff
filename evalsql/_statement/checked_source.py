"""Turns an opened table, and what the input checks found in it, into a `SourceSql`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqlglot import exp

from evalsql._checks.labels import Classes
from evalsql._checks.profile import Profile
from evalsql._commands.options import Options, Role
from evalsql._commands.request import Request
from evalsql._sources.table import Table
from evalsql._sql.dialects import DUCKDB, Dialect
from evalsql._statement.class_steps import raw_name
from evalsql._statement.first_step import is_negated
from evalsql._statement.source_sql import SourceSql

# Sorting all rows beats hashing once more than this share of them have a score of their own.
SORT_ABOVE = 0.08
_FITS_ONE_TASK = 100_000
OF_DATA = (
    "many_rows",
    "many_scores",
    "few_scores",
    "short_curves",
    "bins_fit_16_bits",
    "plain_lists",
)
"""The facts that only the input checks can establish."""


def source_sql_of(
    table: Table, profile: Profile | None, request: Request, options: Options, dialect: Dialect
) -> SourceSql:
    """The table as SQL text. `options` may leave out models and keys that it was opened with."""
    columns = table.columns.items()
    # Render each expression once: thousands of class scores may each be here under two roles.
    values = {id(column.value): column.value for _, column in columns}
    written = {key: dialect.render(value, pretty=False) for key, value in values.items()}
    source = SourceSql(
        dialect.render(table.rows, pretty=False),
        None if table.where is None else dialect.render(table.where, pretty=False),
        {place: written[id(column.value)] for place, column in columns},
        {place: column.type for place, column in columns if column.type},
        table.rereadable,
        thresholds=table.thresholds.as_sql(table.columns, dialect) if table.thresholds else None,
    )
    if profile is None:
        return source
    facts = _facts(profile, request, options)
    facts += ["plain_lists"] if profile.has_plain_lists and dialect is DUCKDB else []
    sorts_rows = (
        dialect is DUCKDB
        and "many_scores" in facts
        and not options.is_weighted
        and options.count is None
    )
    floats = [
        n for n in options.scores if source.types.get((Role.NUMBER, n)) in ("FLOAT", "DOUBLE")
    ]
    return replace(
        source,
        is_checked=True,
        outcomes={
            name: _outcome(table.columns[Role.CLASS, name].value, classes, dialect)
            for name, classes in profile.classes.items()
        }
        | {
            name: _class_named(raw_name(name, options), names, dialect)
            for name, names in profile.names.items()
            if name in options.class_columns
        },
        facts=facts,
        stored=dict(profile.stored) | dict.fromkeys(floats, "float"),
        short_keys=[
            name
            for name in options.by + options.across
            if sorts_rows and profile.fits_16_bits(name)
        ],
        score_ends=_score_ends(profile, request, options),
    )


def _facts(profile: Profile, request: Request, options: Options) -> list[str]:
    if profile.distinct_scores is None:
        return []
    if request.input.score_bins is None:
        scores = (profile.distinct_scores or 1) * profile.groups(options)
        facts = ["many_rows", "many_scores" if scores > SORT_ABOVE * profile.rows else "few_scores"]
        return facts + (["short_curves"] if profile.distinct_scores < _FITS_ONE_TASK else [])
    # An infinite score has a bin of its own, beyond the others.
    is_finite = not (options.multiclass or any(map(profile.holds_infinity, options.scores)))
    fit = request.input.score_bins <= 2**16 and is_finite
    return ["many_rows", "few_scores", *(["bins_fit_16_bits"] if fit else [])]


def _score_ends(profile: Profile, request: Request, options: Options) -> list[dict[str, object]]:
    if (
        request.input.score_bins is None
        or options.predictions
        or options.confidence
        or options.multiclass
    ):
        return []
    rows: list[dict[str, object]] = []
    for number, name in enumerate(options.scores, 1):
        ends = profile.finite_range(name)
        lowest, highest = sorted(0.0 - end if is_negated(request, options) else end for end in ends)
        rows.append({"range_number": number, "lowest": lowest, "highest": highest})
    return rows


def _outcome(value: exp.Expr, classes: Classes, dialect: Dialect) -> str:
    """SQL that gives 1, 0, or NULL for a row left out, from the values that the checks found."""
    found = (*classes.positive, *classes.negative)
    if "exact_spelling" in dialect.macros and any(isinstance(each, str) for each in found):
        value = dialect.call("exact_spelling", value)
    elif "as_bytes" in dialect.macros and any(isinstance(each, bytes) for each in found):
        value = dialect.call("as_bytes", value)

    def among(values: Sequence[object]) -> exp.Expr:
        literals = [dialect.value(each) for each in values]
        if len(literals) > 1:
            return value.isin(*literals)
        return value.eq(literals[0]) if literals else exp.false()

    if not classes.rest_is_negative:
        is_negative = among(classes.negative)
    elif any(isinstance(each, float) for each in classes.missing):
        is_negative = dialect.call("holds_number", value)
    else:
        is_negative = (among(classes.missing) if classes.missing else value.is_(exp.null())).not_()
    if classes.missing_is_negative:
        is_nan = any(isinstance(each, float) for each in classes.missing)
        is_missing = dialect.call("number_in", value) if is_nan else value
        blanks = among([] if is_nan else classes.missing)
        is_negative = exp.or_(is_negative, is_missing.is_(exp.null()), blanks)
    outcome = exp.case().when(among(classes.positive), "1").when(is_negative, "0")
    return dialect.render(outcome, pretty=False)


def _class_named(raw: str, names: Mapping[Any, str | None], dialect: Dialect) -> str:
    """SQL for a class's name: the value as text, unless `names` gives it another name or None."""
    known = {value: name for value, name in names.items() if value == value}
    are_whole = all(
        isinstance(value, float | Decimal) and abs(float(value)) < 1e15 and value == int(value)
        for value in known
    )
    plain = dialect.expand("as_whole", dialect.expand("number_in", raw)) if are_whole else raw
    has_nan = len(known) < len(names) and not are_whole
    branches = [f"WHEN NOT {dialect.expand('holds_number', raw)} THEN NULL"] if has_nan else []
    for value, name in known.items():
        printed = int(value) if are_whole else value
        if type(printed) not in (str, int) or str(printed) != name:
            literal = dialect.render(dialect.value(value))
            meaning = "NULL" if name is None else dialect.text(name)
            branches.append(f"WHEN {raw} = {literal} THEN {meaning}")
    text = dialect.expand("as_text", plain)
    return f"CASE {' '.join(branches)} ELSE {text} END" if branches else text
