"""Builds the one SELECT that answers a request."""

from dataclasses import dataclass, replace
from typing import Any

from evalsql._commands.options import Options, Role
from evalsql._commands.request import Request
from evalsql._sql import composer, layout, verifier
from evalsql._sql.composer import BuiltStep, Composition
from evalsql._sql.dialects import Dialect
from evalsql._sql.spelling import TextDialect
from evalsql._statement import last_select, plans
from evalsql._statement.class_steps import class_steps
from evalsql._statement.first_step import first_steps, score_in
from evalsql._statement.guard import guard_of
from evalsql._statement.keys import Key, group_columns, keys_of
from evalsql._statement.parameters import parameters_of, tables_of
from evalsql._statement.source_sql import SourceSql, stored_as
from evalsql._statement.strata import stratum_columns, stratum_stand_ins
from evalsql._statement.tag_steps import tag_steps

_FENCES = {
    "postgres": "OFFSET 0",
    "sqlite": "LIMIT -1 OFFSET 0",
    "mysql": "LIMIT 18446744073709551615",
}


@dataclass(frozen=True)
class Statement:
    sql: str
    keys: list[Key]
    """Those that are shown. They come first, and say what a row is about."""
    types: dict[str, str]
    """For each column after them: double, whole, text or boolean."""

    @property
    def leading(self) -> list[str]:
        return [key.name or "" for key in self.keys]


def build(
    request: Request, options: Options, source: SourceSql, dialect: Dialect, sorts: bool = True
) -> Statement:
    keys = keys_of(request, options)
    last = last_select.of(keys, request, options, source, dialect)
    composition = _composition(keys, last.reads, request, options, source, dialect)
    links = composer.linked(composition, dialect)
    verifier.verify(links, composition)
    ctes, last_step = composer.with_clause(links, composition, dialect.backslashes)
    order = "\nORDER BY " + ", ".join(last.order) if last.order and sorts else ""
    sql = f"{ctes}\n" + layout.last_select(
        last.columns, f"FROM {last_step}{order}", dialect.backslashes
    )
    return Statement(dialect.acceptable(sql), last.shown, last.types)


def _composition(
    keys: list[Key],
    outputs: list[str],
    request: Request,
    options: Options,
    source: SourceSql,
    dialect: Dialect,
) -> Composition:
    groups = group_columns(keys, request, options, source, dialect)
    guard = guard_of(request, options, source)
    facts = plans.facts_of(request, options, keys, source, dialect)
    facts += [] if guard.parameters["carries_guard"] else ["no_guard_values"]
    stand_ins = (
        guard.outer
        + plans.chosen([*request.pipeline.plans, "listed_tags"], facts)
        + request.pipeline.stand_ins
        + ([("predictions", "thresholded_predictions")] if options.has_own_cutoffs else [])
        + guard.inner
        + stratum_stand_ins(request, options)
    )
    parameters = parameters_of(keys, list(groups), request, options, dialect)
    parameters.update(guard.parameters)
    parameters.update(plans.spreading_parameters(request, options, facts))
    parameters["read_score"] = "evalsql_score"
    strata = stratum_columns(request, options, source, dialect)
    if options.multiclass:
        steps = (
            tag_steps(request, options, groups, source, dialect)
            if options.multilabel
            else class_steps(request, options, groups, strata, source, dialect)
        )
        given = steps.given
        parameters.update(steps.parameters)
        stand_ins += steps.stand_ins
    else:
        given = first_steps(request, options, {**groups, **strata}, source, dialect)
    converts_later = any(plan in ("counted_cases", "stored_ranks") for _, plan in stand_ins)
    if converts_later and stored_as(options, source) and request.input.score_bins is None:
        place = (Role.NUMBER, options.scores[0])
        stored = source.columns[place]
        if stored_as(options, source) == "float" and ("sums", "stored_ranks") not in stand_ins:
            stored = dialect.expand("one_zero", stored)
        given["predictions"].columns["evalsql_score"] = stored
        later = replace(source, columns={place: "evalsql_score"})
        parameters["read_score"] = score_in(place, request, options, later, dialect)
    tables = tables_of(request, options, source)
    given.update({name: _small_table(name, rows, dialect) for name, rows in tables.items() if rows})
    takes_hints = dialect.name == "duckdb" or (dialect.name == "postgres" and source.is_checked)
    rereads = takes_hints and source.rereadable
    # DuckDB would otherwise keep the rows before it, each with the scores of all classes.
    kept = ["class_slots", "tag_slots"] if dialect.name == "duckdb" else []
    # It is small, and each of its three readers would scan the source again.
    kept += ["numbered_bins"] if takes_hints else []
    # Likewise, with two readers each.
    kept += ["baseline_curves", "fit_logits"] if dialect.name == "duckdb" else []
    # The plan for lists reads the cases three times, and they are sorted if they need numbers.
    kept += ["tag_cases"] if dialect.name == "duckdb" and request.pipeline.by_unit else []
    fence = _FENCES.get(dialect.name, "")
    if dialect.name == "postgres" and not source.is_checked:
        # Unlike OFFSET, this lets a filter on a view through to the table's index.
        fence = "ORDER BY 1"
    # PostgreSQL would convert a score again for each of its many uses in the sums of this warning.
    sums_rows = "evalsql_auc_margin" in outputs and not request.input.sorts_scores
    fenced = ["predictions", "cases"] if dialect.name == "postgres" and sums_rows else []
    # These would write the reading of a tag out again for each of its uses.
    fenced += ["tag_parts", "unquoted_tags", "spelled_tags"] if fence else []
    template = request.pipeline.template
    return Composition(
        template, outputs, given, parameters, stand_ins, rereads, kept, fence, fenced
    )


def _small_table(name: str, rows: list[dict[str, Any]], dialect: TextDialect) -> BuiltStep:
    return BuiltStep(
        f"The {name.replace('_', ' ')}.",
        {column: column for column in rows[0]},
        "FROM " + dialect.small_table("given", rows),
    )
