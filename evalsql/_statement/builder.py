"""Builds the one SELECT that answers a command."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from sqlglot import exp

from evalsql._commands import analyses as _analyses
from evalsql._commands.analyses import Analysis
from evalsql._commands.options import Options, Role
from evalsql._errors import OptionError, shown
from evalsql._input.profile import Profile
from evalsql._input.sources.table import Table
from evalsql._sql import composer, templates
from evalsql._sql.dialects import Dialect
from evalsql._statement import plans as _plans
from evalsql._statement.first_step import MODEL, FirstStep, by_number

WEIGHT_SLACK = 1e-12
PLACE = "evalsql_place"


@dataclass(frozen=True)
class Statement:
    sql: str
    keys: tuple[str, ...]
    """The leading columns, which say what a row is about."""
    columns: tuple[str, ...]


def key_names(analysis: Analysis, options: Options) -> tuple[str, ...]:
    has_model = len(options.models) > 1 and analysis.command != "compare"
    keys = options.group_names + (("model",) if has_model else ())
    names = [name.casefold() for name in (*keys, *analysis.columns)]
    for key in options.by:
        if names.count(key.casefold()) > 1 or key.casefold().startswith("evalsql_"):
            raise OptionError(
                f"--by {shown(key)} has the name of a result column. Rename it with --query."
            )
    return keys


def is_ordered(command: str) -> bool:
    """Whether a group has several rows, and so a column that orders them."""
    return PLACE in templates.parts(command)[command].named_selects


def build(
    analysis: Analysis, options: Options, table: Table, dialect: Dialect, profile: Profile | None
) -> Statement:
    plan = _plans.choose(analysis, options, dialect, profile)
    first = FirstStep(
        table,
        options,
        dialect,
        profile,
        paired=analysis.command == "compare",
        ranks_only=analysis.command in ("auc", "compare"),
        # Calibration does not depend on which end is positive.
        negated=options.lower_is_positive and analysis.command != "calibration",
        narrow_keys=_plans.sorts_rows(plan),
    )
    keys = key_names(analysis, options)
    select = composer.compose(
        _last_select(analysis, first, keys),
        analysis.command,
        dialect,
        plan=plan,
        values=_values(analysis, first),
        given=_given_steps(analysis, first),
        reread=dialect.name == "duckdb" and table.rereadable,
    )
    return Statement(dialect.render(select), keys, (*keys, *analysis.columns))


def _cutoffs(analysis: Analysis, first: FirstStep) -> list[float]:
    thresholds = analysis.thresholds or (_analyses.DEFAULT_THRESHOLD,)
    return [0.0 - each if first.negated else each for each in thresholds]


def _values(analysis: Analysis, first: FirstStep) -> dict[str, exp.Expr | Sequence[exp.Expr]]:
    options, dialect = first.options, first.dialect
    weighted = options.weight is not None
    cutoffs = _cutoffs(analysis, first)
    scalars = {
        "threshold": cutoffs[0],
        "lower_is_positive": options.lower_is_positive,
        "weighted": weighted,
        "slack": WEIGHT_SLACK if weighted else 0,
        "z": None if weighted else -NormalDist().inv_cdf((1 - options.level) / 2),
        "bins": float(analysis.bins or 1),
        "thinned": analysis.max_points is not None,
        "max_points": analysis.max_points,
        "model_a": options.models[0],
        **dict.fromkeys(("bound", "cost_fp", "cost_fn")),
        **analysis.values,
    }
    gives_scores: exp.Expr = exp.convert(not options.predictions)
    if options.scores and options.predictions:
        gives_scores = exp.column(MODEL) <= len(options.scores)
    required = [dialect.call("as_double", exp.column(r.metric)) for r in analysis.requirements]
    return {
        **{name: dialect.value(value) for name, value in scalars.items()},
        "keys": [exp.column(key) for key in first.keys],
        "gives_scores": gives_scores,
        "model_b": _model_name(first),
        "rising_cutoffs": [dialect.value(each) for each in reversed(cutoffs)],
        "negated_cutoffs": [dialect.value(0.0 - each) for each in cutoffs],
        "required_value": by_number("requirement_number", required),
        "faults": exp.condition(" + ".join(_plans.faults(analysis, options))),
        "usual_negatives": [exp.convert(0), exp.convert(-1)],
    }


def _model_name(first: FirstStep) -> exp.Expr:
    return by_number(MODEL, [first.dialect.value(name) for name in first.models])


def _given_steps(analysis: Analysis, first: FirstStep) -> dict[str, exp.Query]:
    dialect = first.dialect
    cutoffs = enumerate(_cutoffs(analysis, first), 1)
    given: dict[str, exp.Query] = {
        "predictions": first.select(),
        "thresholds": dialect.rows([{"place": n, "cutoff": cutoff} for n, cutoff in cutoffs]),
    }
    if analysis.requirements:
        given["requirements"] = dialect.rows(
            [
                {"requirement_number": n, "requirement": text, "comparison": sign, "bound": bound}
                for n, (text, _, sign, bound) in enumerate(analysis.requirements, 1)
            ]
        )
    if first.profile and analysis.bins_scores and not first.options.predictions:
        ranges = []
        for n, name in enumerate(first.models, 1):
            ends = first.profile.finite_range(name)
            lowest, highest = sorted(0.0 - end if first.negated else end for end in ends)
            ranges.append({"range_number": n, "lowest": lowest, "highest": highest})
        given["score_ends"] = dialect.rows(ranges)
    return given


def _last_select(analysis: Analysis, first: FirstStep, keys: Sequence[str]) -> exp.Select:
    """Gives the keys their names back. It does no more, so that no name of theirs can collide."""
    dialect, options = first.dialect, first.options
    key_values: list[exp.Expr] = [exp.column(key) for key in first.group_keys]
    for position, name in enumerate(options.by):
        if first.is_narrowed(name):
            original = first.table.columns[Role.KEY, name].type or "BIGINT"
            key_values[position] = exp.cast(key_values[position], original)
    columns = [
        exp.alias_(value, dialect.identifier(name))
        for name, value in zip(keys, [*key_values, _model_name(first)], strict=False)
    ]
    whole = _analyses.whole_columns(analysis.command, options.weight is not None)
    for name in analysis.columns:
        column = exp.column(name)
        columns.append(
            exp.alias_(dialect.call("as_whole", column), name) if name in whole else column
        )
    order = [exp.Ordered(this=exp.column(key), nulls_first=False) for key in first.keys]
    if is_ordered(analysis.command):
        order.append(exp.Ordered(this=exp.column(PLACE)))
        dialect.adapt(order[-1])
    return exp.Select(expressions=columns, order=exp.Order(expressions=order) if order else None)
