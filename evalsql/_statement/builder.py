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
from evalsql._statement.class_steps import class_steps, names_of, order_of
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
    groups = key_columns(keys, options, reading, dialect)
    private = list(groups) + [key.column for key in keys if key.kind in ("slot", "class")]
    order = _order(request, options, private, dialect)
    outputs = [_inner(name, request) for name in request.columns] + request.notes + list(order)
    recipe = _recipe(request, options, reading, dialect, groups, private, outputs)
    links = composer.linked(recipe, dialect)
    verifier.verify(links, recipe)
    ctes, last = composer.with_clause(links, recipe)

    # The last SELECT only gives names, so that no name of the user's can collide with ours.
    shown = [key for key in keys if key.name is not None and request.is_about_groups]
    types = {name: _type_of(name, request, options) for name in request.columns}
    columns = [_key_column(key, request, options, reading, dialect) for key in shown]
    columns += [
        _result_column(name, kind, request, options, dialect) for name, kind in types.items()
    ]
    columns += request.notes
    sql = f"{ctes}\nSELECT\n  " + ",\n  ".join(columns) + f"\nFROM {last}"
    if order and sorts:
        terms = [dialect.rising(term) for each in order.values() for term in each]
        sql += "\nORDER BY " + ", ".join(terms)
    return Statement(dialect.unsubstituted(sql), [key.name or "" for key in shown], types)


def _order(
    request: Request, options: Options, keys: list[str], dialect: Spelling
) -> dict[str, list[str]]:
    """The columns that sort the result, each with its terms."""
    columns = list(keys) if request.is_about_groups else []
    columns += ["evalsql_place"] if request.is_ordered else []
    columns += ["actual_class", "predicted_class"] if "cells" in request.slots else []
    of_classes = ("actual_class", "predicted_class", "evalsql_class")
    is_idle = not request.values.get("per_class")
    return {
        column: order_of(column, options, dialect) if column in of_classes else [column]
        for column in columns
        if not (is_idle and request.slots and column in ("evalsql_slot", "evalsql_class"))
    }


def _recipe(
    request: Request,
    options: Options,
    reading: Reading,
    dialect: Dialect,
    groups: dict[str, str],
    keys: list[str],
    outputs: list[str],
) -> Recipe:
    facts = plans.facts_of(request, options, keys, dialect) + reading.facts
    stand_ins = plans.chosen(request.plans, facts) + request.steps
    guarded = not reading.is_checked and request.is_about_groups
    parameters = _parameters(request, options, dialect)
    parameters.update({"keys": keys, "groups": list(groups), "guarded": guarded})
    tables = _tables(request, options, reading)
    if options.multiclass:
        steps = class_steps(request, options, groups, reading, dialect)
        given = steps.given
        parameters.update(steps.parameters)
        stand_ins += steps.stand_ins
    else:
        given = {"predictions": first_step(request, options, groups, reading, dialect)}
        stand_ins += [("predictions", "guarded_predictions")] if guarded else []
    given.update({name: _small_table(name, rows, dialect) for name, rows in tables.items() if rows})
    rereads = dialect.name == "duckdb" and reading.rereadable
    # DuckDB would otherwise keep the rows before it, each with the scores of all classes.
    kept = ("class_slots",) if dialect.name == "duckdb" else ()
    return Recipe(request.template, outputs, given, parameters, stand_ins, rereads, kept)


def critical_value(level: float) -> float:
    """The z that a confidence level stands for."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def _cutoffs(request: Request, options: Options) -> list[float]:
    thresholds = request.thresholds or [DEFAULT_THRESHOLD]
    return [0.0 - each for each in thresholds] if is_negated(request, options) else thresholds


def _parameters(request: Request, options: Options, dialect: Spelling) -> dict[str, Any]:
    cutoffs = _cutoffs(request, options)
    values = {
        "threshold": cutoffs[0],
        "has_cutoffs": False,
        "lower_is_positive": is_negated(request, options),
        "clustered": options.cluster is not None,
        "by_cluster": request.by_cluster,
        "paired": request.shape == Shape.PAIR,
        "weighted": options.weight is not None,
        "counted": options.count is not None,
        "joined": options.labels is not None,
        "only_scores": options.multiclass or not options.predictions,
        "mixed_models": len(options.scores) > 0 and len(options.predictions) > 0,
        "score_count": len(options.scores),
        "z": critical_value(options.level),
        **request.values,
    }
    listed = [dialect.idiom("as_double", _bare(name, request, dialect)) for name in request.listed]
    # A predicted class has the score 1 or 0.
    of_models = [1.0 if name in options.predictions else cutoffs[0] for name in options.models]
    parameters = {
        **{
            name: value if isinstance(value, bool) else dialect.literal(value)
            for name, value in values.items()
        },
        "notes": request.notes,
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


def _tables(
    request: Request, options: Options, reading: Reading
) -> dict[str, list[dict[str, Any]]]:
    cutoffs = enumerate(_cutoffs(request, options))
    return {
        "thresholds": [{"evalsql_place": at + 1, "tried_cutoff": each} for at, each in cutoffs],
        "score_ends": reading.score_ends,
        **request.tables,
    }


def _small_table(name: str, rows: list[dict[str, Any]], dialect: Spelling) -> Given:
    return Given(
        f"The {name.replace('_', ' ')}.",
        {column: column for column in rows[0]},
        "FROM " + dialect.small_table("given", rows),
    )


def _model_name(request: Request, options: Options, dialect: Spelling) -> str:
    return by_number("evalsql_model", [dialect.text(name) for name in models_in(request, options)])


def _key_column(
    key: Key, request: Request, options: Options, reading: Reading, dialect: Spelling
) -> str:
    name, value = key.name or "", key.column
    if key.kind == "model":
        value = _model_name(request, options, dialect)
    elif key.kind == "slot" or (key.kind == "class" and options.numbers_classes):
        value = by_number(value, names_of(options, dialect))
    elif key.kind == "by" and name in reading.short_keys:
        value = f"CAST({value} AS {reading.types[Role.KEY, name]})"
    return f"{value} AS {dialect.named(name)}"


def _type_of(column: str, request: Request, options: Options) -> str:
    kind = request.types.get(column) or (COLUMNS[column].type if column in COLUMNS else "double")
    if kind == "mass":
        return "double" if options.weight else "whole"
    return kind


def _inner(column: str, request: Request) -> str:
    return "evalsql_" + column if column in _PREFIXED else request.sources.get(column, column)


def _bare(column: str, request: Request, dialect: Spelling) -> str:
    return dialect.named(column) if column in _RESERVED else _inner(column, request)


def _result_column(
    column: str, kind: str, request: Request, options: Options, dialect: Spelling
) -> str:
    value = _bare(column, request, dialect)
    if options.numbers_classes and column in ("actual", "predicted"):
        value = by_number(value, names_of(options, dialect))
    name = dialect.named(column) if column in _PREFIXED + _RESERVED else column
    value = dialect.idiom("as_whole", value) if kind == "whole" else value
    return value if value == name else f"{value} AS {name}"
