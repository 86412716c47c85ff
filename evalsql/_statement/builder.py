"""Builds the one SELECT that answers a request."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from evalsql._commands.catalogue import COLUMNS
from evalsql._commands.measuring import DEFAULT_THRESHOLD
from evalsql._commands.options import Options, Role
from evalsql._commands.record import Request, Shape
from evalsql._sql import composer, verifier
from evalsql._sql.composer import Given, Recipe
from evalsql._sql.dialects import Dialect
from evalsql._sql.spelling import Spelling, by_number
from evalsql._statement import plans
from evalsql._statement.first_step import first_step, is_negated, key_columns
from evalsql._statement.guard import faults_of
from evalsql._statement.keys import Key, keys_of, models_in
from evalsql._statement.reading import Reading

# Some engine reserves each of these.
_RESERVED = ("precision",)
# These too. The templates put evalsql_ before them.
_PREFIXED = ("top",)


@dataclass(frozen=True)
class Statement:
    sql: str
    leading: list[str]
    """The keys, which say what a row is about."""
    types: dict[str, str]
    """For each column after them: double, whole, text or boolean."""


def build(
    request: Request, options: Options, reading: Reading, dialect: Dialect, sorts: bool = True
) -> Statement:
    keys = keys_of(request, options)
    grouping = key_columns(keys, options, reading, dialect)
    facts = plans.facts_of(request, options, keys, dialect) + reading.facts
    guarded = not reading.is_checked and request.is_about_groups
    guard = [("predictions", "guarded_predictions")] if guarded else []
    shown = [key for key in keys if key.name is not None and request.is_about_groups]
    order = list(grouping) if request.is_about_groups else []
    order += ["evalsql_place"] if request.is_ordered else []
    given = _small_tables(request, options, reading, dialect)
    given["predictions"] = first_step(request, options, grouping, reading, dialect)
    recipe = Recipe(
        request.template,
        [_inner(name) for name in request.columns] + request.notes + order,
        given,
        _parameters(request, options, list(grouping), dialect),
        plans.chosen(request.plans, facts) + request.steps + guard,
        dialect.name == "duckdb" and reading.rereadable,
    )
    links = composer.linked(recipe, dialect)
    verifier.verify(links, recipe)
    ctes, last = composer.with_clause(links, recipe)

    # The last SELECT only gives names, so that no name of the user's can collide with ours.
    types = {name: _type_of(name, request, options) for name in request.columns}
    columns = [_key_column(key, request, options, reading, dialect) for key in shown]
    columns += [_result_column(name, kind, dialect) for name, kind in types.items()]
    columns += request.notes
    sql = f"{ctes}\nSELECT\n  " + ",\n  ".join(columns) + f"\nFROM {last}"
    if order and sorts:
        sql += "\nORDER BY " + ", ".join([dialect.rising(column) for column in order])
    return Statement(dialect.unsubstituted(sql), [key.name or "" for key in shown], types)


def critical_value(level: float) -> float:
    """The z that a confidence level stands for."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def _cutoffs(request: Request, options: Options) -> list[float]:
    thresholds = request.thresholds or [DEFAULT_THRESHOLD]
    return [0.0 - each for each in thresholds] if is_negated(request, options) else thresholds


def _parameters(
    request: Request, options: Options, keys: list[str], dialect: Spelling
) -> dict[str, Any]:
    cutoffs = _cutoffs(request, options)
    values = {
        "threshold": cutoffs[0],
        "has_cutoffs": False,
        "lower_is_positive": is_negated(request, options),
        "clustered": options.cluster is not None,
        "by_cluster": request.by_cluster,
        "paired": request.shape == Shape.PAIR,
        "weighted": options.weight is not None,
        "only_scores": not options.predictions,
        "mixed_models": len(options.scores) > 0 and len(options.predictions) > 0,
        "score_count": len(options.scores),
        "z": critical_value(options.level),
        **request.values,
    }
    listed = [dialect.idiom("as_double", _bare(name, dialect)) for name in request.listed]
    # A predicted class has the score 1 or 0.
    of_models = [cutoffs[0] for _ in options.scores] + [1.0 for _ in options.predictions]
    parameters = {
        **{
            name: value if isinstance(value, bool) else dialect.literal(value)
            for name, value in values.items()
        },
        "keys": keys,
        "places": ["evalsql_place"] if request.has_places else [],
        "tie": dialect.idiom("partition_key", "score"),
        "cutoff_a": dialect.double(of_models[0]),
        "cutoff_b": by_number("evalsql_model", [dialect.double(each) for each in of_models[1:]]),
        "model_name": _model_name(request, options, dialect),
        "listed_value": by_number("metric_number", listed),
        "faults": " + ".join(faults_of(options, request.needs_probabilities)),
        "double_type": dialect.type_of("as_double"),
        "whole_type": dialect.type_of("as_whole"),
    }
    if len(cutoffs) > 1:
        parameters["negated_cutoffs"] = ", ".join([dialect.double(0.0 - each) for each in cutoffs])
    if len(cutoffs) > 1 and "band_of" in dialect.patterns:
        rising = ", ".join([dialect.double(each) for each in cutoffs[::-1]])
        parameters["band_of_score"] = dialect.idiom("band_of", "score", rising)
    return parameters


def _small_tables(
    request: Request, options: Options, reading: Reading, dialect: Spelling
) -> dict[str, Given]:
    cutoffs = enumerate(_cutoffs(request, options))
    tables = {
        "thresholds": [{"evalsql_place": at + 1, "tried_cutoff": each} for at, each in cutoffs],
        **({"score_ends": reading.score_ends} if reading.score_ends else {}),
        **request.tables,
    }
    return {
        name: Given(
            f"The {name.replace('_', ' ')}.",
            {column: column for column in rows[0]},
            "FROM " + dialect.small_table("given", rows),
        )
        for name, rows in tables.items()
    }


def _model_name(request: Request, options: Options, dialect: Spelling) -> str:
    return by_number("evalsql_model", [dialect.text(name) for name in models_in(request, options)])


def _key_column(
    key: Key, request: Request, options: Options, reading: Reading, dialect: Spelling
) -> str:
    name, value = key.name or "", key.column
    if key.kind == "model":
        value = _model_name(request, options, dialect)
    elif key.kind == "by" and name in reading.short_keys:
        value = f"CAST({value} AS {reading.types[Role.KEY, name]})"
    return f"{value} AS {dialect.named(name)}"


def _type_of(column: str, request: Request, options: Options) -> str:
    kind = request.types.get(column) or (COLUMNS[column].type if column in COLUMNS else "double")
    if kind == "mass":
        return "double" if options.weight else "whole"
    return kind


def _inner(column: str) -> str:
    return "evalsql_" + column if column in _PREFIXED else column


def _bare(column: str, dialect: Spelling) -> str:
    return dialect.named(column) if column in _RESERVED else _inner(column)


def _result_column(column: str, kind: str, dialect: Spelling) -> str:
    value = _bare(column, dialect)
    name = dialect.named(column) if column in _PREFIXED else value
    value = dialect.idiom("as_whole", value) if kind == "whole" else value
    return value if value == name else f"{value} AS {name}"
