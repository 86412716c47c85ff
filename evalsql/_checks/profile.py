"""Checks the input, and learns what the choice of a plan needs."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from evalsql._checks import class_names, labels, refusals, tag_names
from evalsql._checks.checking_scan import (
    FINITE_RANGE,
    RANGE,
    VALUES,
    combinations_of,
    combined,
    scan_of,
)
from evalsql._checks.labels import Classes
from evalsql._checks.questions import asked_about, asked_of, estimated_distinct, how_stored
from evalsql._checks.refusals import Columns, Combination
from evalsql._commands.measuring import takes_averages, takes_grades
from evalsql._commands.options import Options, Role, is_pattern
from evalsql._commands.request import Request
from evalsql._engines.base import Engine
from evalsql._errors import InputError, shown
from evalsql._sources.class_text import spelling
from evalsql._sources.table import Table
from evalsql._sources.tag_sets import NO_FLAG, flag_in, given_set, text_of_set
from evalsql._sql.dialects import DUCKDB, Dialect, verbatim
from evalsql._sql.scan import Scan
from evalsql._sql.spelling import nested, numbers_in, takes_a_list

# A label column with more values than this is a mistake, unless other classes are expected.
_MAX_COMBINATIONS = 1_000
_MAX_COMBINATIONS_WITH_OTHERS = 1_000_000
# Up to here every plan is instant, so the plainest SQL is the best.
FEW_ROWS = 100_000
ENOUGH_TO_DOUBT = 20
"""Fewer cases may well be ranked perfectly, or all score high, by chance."""


@dataclass(frozen=True)
class Profile:
    rows: int
    classes: Mapping[str, Classes]
    columns: Columns
    combinations: Sequence[Combination]
    scores_checked: bool
    """Whether the scan has counted the scores, and found their range."""
    distinct_scores: float | None
    """An estimate, made only where it decides the plan: for many rows."""
    confidences: Sequence[str]
    """The models whose scores all lie between 0.5 and 1."""
    zeros_and_ones: Sequence[str]
    """The models whose scores are all 0 or 1, if the request has that reviewed."""
    names: Mapping[str, Mapping[object, str | None]] = field(default_factory=dict)
    """In place of `classes` under --multiclass: for each column, the class of each value."""
    warnings: Sequence[str] = ()
    stored: Mapping[str, str] = field(default_factory=dict)
    """For the scores that a warehouse is known to keep as numbers: float, decimal or whole."""
    has_plain_lists: bool = False
    """Under --multilabel, whether the sets are lists whose tags can be taken as they are."""

    def groups(self, options: Options) -> int:
        """About how many groups there can be, at most."""
        keys = [(Role.KEY, name) for name in options.by + options.across]
        keys += [(Role.TIME, options.time or "")]
        return math.prod(self.columns.get(key, {}).get("distinct_values") or 1 for key in keys)

    def has_few_strata(self, options: Options) -> bool:
        """Whether the checking scan has ruled out a stratum for nearly every row."""
        found = [self.columns.get((Role.KEY, name), {}) for name in options.strata]
        if not all("distinct_values" in each for each in found):
            return False
        strata = self.groups(options) * math.prod(each["distinct_values"] + 1 for each in found)
        # Values are counted roughly, and within one label, so this leaves a wide margin.
        return bool(20 * strata * max(1, len(self.combinations)) < self.rows)

    def fits_16_bits(self, key: str) -> bool:
        found = self.columns.get((Role.KEY, key), {})
        return all(found.get(end) is not None and abs(found[end]) < 2**15 for end in RANGE)

    def finite_range(self, score: str) -> tuple[float, float]:
        found = self.columns[Role.NUMBER, score]
        return float(found["lowest_finite"] or 0), float(found["highest_finite"] or 0)

    def holds_infinity(self, score: str) -> bool:
        found = self.columns[Role.NUMBER, score]
        return any(math.isinf(found[end] or 0) for end in RANGE)

    def improper_score(self, options: Options) -> str | None:
        """If some score is no probability, the start of a message that says so."""
        places = [(Role.NUMBER, name) for name in options.scores if self.scores_checked]
        for role, name in places + [each for each in self.columns if each[0] is Role.CLASS_SCORE]:
            found = self.columns[role, name]
            for score in (found.get("highest"), found.get("lowest")):
                if score is not None and not 0 <= score <= 1:
                    return f"{shown(name)} holds {score:g}, which is not a probability"
        return None

    def left_out(self, column: str, why: str) -> int:
        """How many rows this column of classes leaves out, as `missing` or as `other`."""
        reason = self.classes[column].why_left_out
        return sum(each.rows for each in self.combinations if reason(each.classes[column]) == why)


def profile_of(engine: Engine, table: Table, options: Options, request: Request | None) -> Profile:
    """Refuse bad input, and learn what this request needs or, with None, what any might."""
    if options.multilabel:
        return _multilabel_profile(engine, table, options, request)
    if options.multiclass:
        return _multiclass_profile(engine, table, options, request)
    dialect = engine.dialect
    keeps_all_rows = request is not None and request.input.keeps_all_rows
    awaits_labels = request is not None and request.input.awaits_labels
    binned = request is not None and request.input.score_bins is not None
    # Where no score's size matters, the result counts the missing ones, so we spare the scan.
    ranks_only = request is not None and request.input.ranks_only
    # Asking how the scores are stored costs a query, which pays only if they are to be sorted.
    is_sorted = request is not None and request.input.sorts_scores
    stored = how_stored(engine, table, options) if is_sorted else {}
    scores_checked = (
        not ranks_only
        or (dialect is not DUCKDB and len(stored) < len(options.scores))
        or bool(options.weight or options.count or options.confidence)
    )
    types = [table.columns[Role.NUMBER, name].type or "" for name in options.scores]
    may_lose_digits = any(kind.endswith(("BIGINT", "HUGEINT", ")")) for kind in types)
    may_lose_digits |= not {*stored.values()} <= {"float"}
    of_scores = list(VALUES if scores_checked else RANGE if binned or may_lose_digits else ())
    of_scores += FINITE_RANGE if binned or not request else ()

    limit = _MAX_COMBINATIONS_WITH_OTHERS if options.expects_other_classes else _MAX_COMBINATIONS
    scan = scan_of(table, options, dialect, of_scores, request, stored)
    combinations = combinations_of(engine, table, options, options.class_columns, scan, limit + 1)
    found = {
        name: [each.classes[name] for each in combinations] for name in combinations[0].classes
    }
    may_lack_labels = keeps_all_rows or awaits_labels
    classes = labels.classify(options, found, may_lack_labels) if options.reads_labels else {}
    if len(combinations) > limit:
        raise InputError(
            f"The label and prediction columns hold over {limit:,} combinations of values. "
            "Evaluate fewer models at once, or reduce the classes to two with --query."
        )
    for name in (name for name, each in classes.items() if each.has_two_negatives):
        pools_groups = request is None or options.total or not options.by
        if pools_groups or _mixes_negatives(engine, table, options, name):
            raise labels.two_negatives(name)
    rows, columns = sum(each.rows for each in combinations), combined(combinations)
    refusals.refuse_bad_values(options, columns)
    refusals.refuse_bad_groups(options, request, columns, rows)
    if options.reads_labels:
        refusals.refuse_unlisted_labels(table, options, classes[options.label])
        refusals.refuse_other_labels_in_strata(options, classes[options.label])
    if awaits_labels:
        refusals.refuse_unlabelled_baseline(options, combinations, classes[options.label])
    if not keeps_all_rows:
        refusals.refuse_no_usable_rows(options, combinations, classes)

    distinct = None
    if (dialect is DUCKDB or [*stored.values()] == ["float"]) and rows > FEW_ROWS:
        scores = [table.columns[Role.NUMBER, name].value for name in options.scores]
        distinct = 0 if binned else estimated_distinct(engine, table, scores)
    _refuse_merged_scores(engine, table, options, columns)
    confidences = [
        name
        for name in options.scores
        if rows >= ENOUGH_TO_DOUBT
        and options.reads_labels
        and not options.confidence
        and _are_all_high(engine, table, name, columns)
    ]
    suspects = options.scores if request and "classes_as_scores" in request.warnings.reviews else []
    zeros_and_ones = [
        name for name in suspects if not asked_about("graded_score", engine, table, name)
    ]
    return Profile(
        rows,
        classes,
        columns,
        combinations,
        scores_checked,
        distinct,
        confidences,
        zeros_and_ones,
        stored=stored,
    )


def _mixes_negatives(engine: Engine, table: Table, options: Options, name: str) -> bool:
    """Whether one --by group has both 0 and -1. As in the guard, each may have its own negative."""
    keys = [table.columns[Role.KEY, key].value for key in options.by]
    select = table.read(exp.select(table.columns[Role.CLASS, name].value, *keys).distinct())
    spellings = defaultdict(set)
    for value, *group in engine.fetch(engine.dialect.render(select)).rows:
        # As text, since a key may be a list, or a NaN that equals nothing.
        spellings[str([None if key != key else key for key in group])].add(spelling(value))
    return any(each >= labels.TWO_NEGATIVES for each in spellings.values())


def _scan_of_class_scores(
    table: Table, options: Options, dialect: Dialect, request: Request | None
) -> Scan:
    scan = scan_of(table, options, dialect, [], request, {})
    # DuckDB's columns of text are checked already.
    asked = [] if dialect is DUCKDB else ["unreadable"]
    asked += RANGE if request is None or request.input.needs_probabilities else ()
    for name, column in table.class_scores.items() if asked else ():
        value = dialect.call("number_in", column.value)
        scan.ask((Role.CLASS_SCORE, name), asked, raw=column.value, value=value)
    return scan


def _distinct_class_scores(engine: Engine, table: Table, rows: int) -> float | None:
    if engine.dialect is not DUCKDB or rows * len(table.class_scores) <= FEW_ROWS:
        return None
    return estimated_distinct(engine, table, [next(iter(table.class_scores.values())).value])


def _multilabel_profile(
    engine: Engine, table: Table, options: Options, request: Request | None
) -> Profile:
    dialect = engine.dialect
    scan = _scan_of_class_scores(table, options, dialect, request)
    for name in dict.fromkeys(options.class_columns):
        column = table.columns[Role.CLASS, name]
        value = dialect.render(column.value, pretty=False)
        is_label = name in options.columns_of(options.label) and options.unlabelled is None
        asked = ["present"] if is_label else []
        if name not in (options.label, *options.predictions):
            value = flag_in(value, column.type or "", options, dialect)
            asked += ["highest"]
        elif options.model_column is not None and name != options.label:
            # This is NULL only where a model lacks the case.
            asked = ["present"]
        elif not (column.type or "").endswith("]"):
            value = given_set(text_of_set(value, dialect), options, dialect)
        scan.ask((Role.CLASS, name), asked, raw=column.value, value=verbatim(value))
    combinations = combinations_of(engine, table, options, [], scan, 1)
    rows, columns = combinations[0].rows, combined(combinations)
    for (role, name), found in columns.items():
        if role is Role.CLASS and found.get("highest") == NO_FLAG:
            raise InputError(
                f"{shown(name)} holds a value other than 0 and 1. Leave such rows out with "
                "--where; for probabilities use --class-score."
            )
        if role is Role.CLASS and found.get("present") == 0:
            raise InputError(f"No usable rows: every value in {shown(name)} is missing.")
    refusals.refuse_bad_values(options, columns)
    refusals.refuse_bad_groups(options, request, columns, rows)
    tags = tag_names.checked(engine, table, options, request is None or takes_averages(request))
    warnings = list(tags.warnings)
    if (
        not is_pattern(options.label)
        and columns.get((Role.CLASS, options.label), {}).get("present", rows) < rows
    ):
        warnings.append("If a missing label means no tags, add `--unlabelled negative`.")
    distinct = _distinct_class_scores(engine, table, rows)
    return Profile(
        rows, {}, columns, [], False, distinct, [], [], {}, warnings, {}, tags.are_plain_lists
    )


def _multiclass_profile(
    engine: Engine, table: Table, options: Options, request: Request | None
) -> Profile:
    """Each column of classes is counted alone, since their combinations may be a million."""
    dialect, limit = engine.dialect, class_names.MAX_VALUES
    scan = _scan_of_class_scores(table, options, dialect, request)
    counted = {}
    for name in dict.fromkeys(options.class_columns):
        counted[name] = combinations_of(engine, table, options, [name], scan, limit + 1)
        class_names.refuse_free_text(name, len(counted[name]), limit)
        scan = Scan("column_profile", dialect, {})
    found: dict[str, Counter[object]] = {name: Counter() for name in counted}
    for name, combinations in counted.items():
        for each in combinations:
            if not isinstance(each.classes[name], Hashable):
                raise class_names.as_tags(name, each.classes[name])
            found[name][each.classes[name]] += each.rows
    uses_predictions = request is None or bool(request.input.slots)
    named = class_names.named(
        options, found, uses_predictions, request is None or takes_averages(request)
    )
    if request and takes_grades(request) and not options.classes:
        refusals.refuse_ungraded_labels(named.names[options.label].values())
    columns = combined(counted[options.label])
    refusals.refuse_bad_values(options, columns)
    rows = found[options.label].total()
    refusals.refuse_bad_groups(options, request, columns, rows)
    distinct = _distinct_class_scores(engine, table, rows)
    return Profile(rows, {}, columns, [], False, distinct, [], [], named.names, named.warnings)


def missing_numbers(
    engine: Engine, table: Table, options: Options, profile: Profile
) -> dict[str, int]:
    """By column. Scores that the checks passed over are counted now."""
    present = {
        name: each["present"] for (_, name), each in profile.columns.items() if "present" in each
    }
    dialect = engine.dialect
    scores = [dialect.render(each.value, pretty=False) for each in table.class_scores.values()]
    if scores:
        total = verbatim(_null_unless_complete(scores, dialect))
        ((present[options.models[0]],),) = asked_of("present_scores", engine, table, total)
    for name in () if profile.scores_checked or scores else options.scores:
        ((present[name],),) = asked_about("present_scores", engine, table, name)
    return {name: profile.rows - int(count) for name, count in present.items() if count is not None}


def _null_unless_complete(scores: list[str], dialect: Dialect) -> str:
    if not takes_a_list(len(scores), dialect):
        return nested("", " + ", [dialect.expand("number_in", each) for each in scores])
    numbers = numbers_in([dialect.expand("as_double", each) for each in scores], dialect)
    return f"CASE WHEN LIST_COUNT({numbers}) = {len(scores)} THEN 1 END"


def _refuse_merged_scores(engine: Engine, table: Table, options: Options, columns: Columns) -> None:
    for name in options.scores:
        ends = [columns.get((Role.NUMBER, name), {}).get(end) or 0 for end in RANGE]
        # Not "at least", so that PostgreSQL's NaN, which it sorts highest, is looked into.
        is_huge = not all(abs(float(end)) < 2**53 for end in ends)
        if is_huge and (found := asked_about("merged_scores", engine, table, name)):
            raise InputError(
                f"{shown(name)} holds {found[0][0]}, which has too many digits to tell from its "
                "neighbours. Subtract the lowest score from all of them with --column."
            )


def _are_all_high(engine: Engine, table: Table, score: str, columns: Columns) -> bool:
    if found := columns.get((Role.NUMBER, score)):
        return bool(0.5 <= float(found["lowest"] or 0) < float(found["highest"] or 0) <= 1)
    return not asked_about("low_score", engine, table, score)
