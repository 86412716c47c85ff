"""What the steps in sql/classes are given: the first step, the slots, and SQL over all classes."""

from dataclasses import dataclass
from typing import Any

from evalsql._commands.measuring import MANY_STRAYS, takes_averages, takes_grades
from evalsql._commands.options import Options, Role
from evalsql._commands.request import Request
from evalsql._commands.words import (
    MISSING,
    NO_NUMBER,
    case_matters,
    class_name,
    is_numeral,
    no_grade,
)
from evalsql._errors import OptionError
from evalsql._sql.composer import BuiltStep
from evalsql._sql.spelling import CHUNK, TextDialect, by_number, nested, numbers_in, takes_a_list
from evalsql._statement.first_step import from_source, is_read_as_printed, score_in
from evalsql._statement.keys import models_in, same_unit
from evalsql._statement.source_sql import SourceSql


@dataclass(frozen=True)
class ClassSteps:
    given: dict[str, BuiltStep]
    stand_ins: list[tuple[str, str]]
    parameters: dict[str, Any]


def raw_name(column: str, options: Options) -> str:
    """What the steps call a column of classes, as it is stored."""
    return f"evalsql_raw_{options.class_columns.index(column)}"


def class_steps(
    request: Request,
    options: Options,
    groups: dict[str, str],
    strata: dict[str, str],
    source: SourceSql,
    dialect: TextDialect,
) -> ClassSteps:
    raws = {
        raw_name(name, options): dialect.expand("as_class", source.columns[Role.CLASS, name])
        for name in options.class_columns
    }
    scored = options.classes if options.has_class_scores else []
    scores = {
        f"score_{at + 1}": score_in((Role.CLASS_SCORE, name), request, options, source, dialect)
        for at, name in enumerate(scored)
    }
    over_scores = _over_scores(list(scores), options, dialect)
    if takes_a_list(len(scores), dialect):
        doubles = [_double_in(name, request, options, source, dialect) for name in scored]
        scores = {"all_scores": numbers_in(doubles, dialect)}
        over_scores = _over_a_list(options, dialect)
    about, models = "The source's columns, under private names.", len(models_in(request, options))
    columns = {**groups, **strata, **raws, **scores}
    first = from_source(about, columns, models, options, source, dialect)
    kinds = request.input.slots or ["ranking"]
    apart = {
        "evalsql_cluster": request.pipeline.by_cluster,
        "evalsql_weight": options.weight,
        "evalsql_count": options.count,
        "row_in_source": request.input.lists_rows,
        **{name: True for name in groups if name.startswith("evalsql_shown_")},
    }
    stand_ins = [("predictions", "class_slots")] + (
        [("class_cells", "class_rows")] if scores or request.input.lists_rows else []
    )
    respells = not (source.is_checked or options.classes)
    if respells:
        stand_ins.append(("class_names", "respelled_names"))
    side = "evalsql_side" if request.input.has_sides else ""
    parameters = {
        **_names(request, options, source, dialect),
        **_misspelled_numerals(request, options, dialect),
        **over_scores,
        "apart": [*raws, *strata] + [name for name, is_read in apart.items() if is_read],
        "actual_place": place_of("actual", options, dialect),
        "class_place": place_of("evalsql_class", options, dialect) if "decision" in kinds else "1",
        **_grades(takes_grades(request), options, dialect),
        "kind_of_slot": kind_of_slot(kinds, options),
        "top_accuracies": _top_accuracies(kinds, request, list(groups), list(strata), dialect),
        "case_order": " ASC, ".join(_case_order(kinds, request, list(raws))),
        "has_squared_error": "squared_error" in kinds,
        "respells": respells,
        "lists_tags": False,
        "has_class_scores": len(scores) > 0,
        "classes_from_labels": options.classes_from_labels,
        "places_by_labels": options.classes_from_labels and "decision" in kinds,
        "averages_strays": takes_averages(request) and not options.classes_from_labels,
        "many_strays": str(MANY_STRAYS),
        "each_model": [name for name in groups if name in ("evalsql_model", side)],
        "has_tops": any(kind.startswith("top") for kind in kinds),
        "has_decisions": "decision" in kinds,
        "has_balanced": "balanced" in kinds,
        "only_rankings": kinds == ["ranking"],
    }
    slots = {} if "cells" in kinds else {"slots": _slots(kinds, options, dialect)}
    return ClassSteps({"classified": first, **slots}, stand_ins, parameters)


def _double_in(
    name: str, request: Request, options: Options, source: SourceSql, dialect: TextDialect
) -> str:
    place = (Role.CLASS_SCORE, name)
    as_printed = is_read_as_printed(place, request, options, source)
    return dialect.expand("as_printed" if as_printed else "as_double", source.columns[place])


def _top_accuracies(
    kinds: list[str], request: Request, groups: list[str], strata: list[str], dialect: TextDialect
) -> list[str]:
    """Each is the accuracy of its own slot, and has that one's interval."""
    columns = []
    for kind in [each for each in kinds if each.startswith("top")]:
        ends = [
            end for end in ("_low", "_high") if f"{kind}_accuracy{end}" in request.pipeline.metrics
        ]
        windows = [(end, groups) for end in ["", *ends]]
        if ends and request.pipeline.keeps_units:
            windows.append(("_influence", groups + same_unit(dialect) + strata))
        for end, keys in windows:
            over = f"PARTITION BY {', '.join(keys)}" if keys else ""
            value = f"MAX(CASE WHEN slot_kind = '{kind}' THEN accuracy{end} END)"
            columns.append(f"{value} OVER ({over}) AS {kind}_accuracy{end}")
    return columns


def _case_order(kinds: list[str], request: Request, raws: list[str]) -> list[str]:
    """All that a case's slots are made from."""
    if request.input.has_sides:
        return raws
    order = ["actual", "predicted"]
    order += ["true_probability"] if "true_score" in kinds else []
    order += ["squared_error"] if "squared_error" in kinds else []
    return order + (["classes_ahead"] if any(each.startswith("top") for each in kinds) else [])


def names_of(options: Options, dialect: TextDialect) -> list[str]:
    return [dialect.text(class_name(each)) for each in options.classes]


def place_of(column: str, options: Options, dialect: TextDialect) -> str:
    """A class's number in --classes, which is NULL outside them; with none, 1 for any class."""
    if options.numbers_classes:
        return f"NULLIF({column}, 0)"
    places = [f"WHEN {name} THEN {at + 1}" for at, name in enumerate(names_of(options, dialect))]
    return (
        f"CASE {column} {' '.join(places)} END"
        if places
        else f"CASE WHEN {column} IS NOT NULL THEN 1 END"
    )


def _grades(are_needed: bool, options: Options, dialect: TextDialect) -> dict[str, Any]:
    columns = {"actual": "actual", "predicted": "predicted", "class": "evalsql_class"}
    grades = {
        name + "_grade": _grade_of(column, options, dialect) if are_needed else "1"
        for name, column in columns.items()
    }
    return {**grades, "has_grades": are_needed}


def _grade_of(column: str, options: Options, dialect: TextDialect) -> str:
    """A class's place in --classes or, without that, its value. Anything else has no grade."""
    if not options.classes:
        return dialect.expand("numeral_in", column)
    place = place_of(column, options, dialect)
    if options.lists_classes:
        return dialect.expand("as_double", place)
    for name in [each for each in options.classes if not is_numeral(class_name(each))]:
        raise OptionError(no_grade(name))
    values = [dialect.double(float(class_name(each))) for each in options.classes]
    return f"CASE WHEN {place} IS NOT NULL THEN {by_number(place, values)} END"


def order_of(column: str, options: Options, dialect: TextDialect) -> list[str]:
    """The terms that sort classes: as in --classes, then numbers by value, then text."""
    if options.numbers_classes:
        return [column]
    listed = [place_of(column, options, dialect)] if options.classes else []
    return [*listed, dialect.expand("numeral_in", column), dialect.expand("byte_order", column)]


def slot_numbers(kinds: list[str], options: Options) -> dict[str, list[int]]:
    """The slots of each kind. Rankings come first, so that each has the number of its class."""
    numbers: dict[str, list[int]] = {}
    taken = 0
    for kind in [each for each in kinds if each == "ranking"] + kinds:
        if kind not in numbers:
            count = len(options.classes) if kind in ("ranking", "balanced") else 1
            numbers[kind] = [taken + at + 1 for at in range(count)]
            taken = taken + count
    return numbers


def kind_of_slot(kinds: list[str], options: Options) -> str:
    """Only a slot's number is a key, since it sorts faster. This gives its kind back."""
    branches = [
        f"WHEN evalsql_slot <= {numbers[-1]} THEN '{kind}'"
        for kind, numbers in slot_numbers(kinds, options).items()
    ]
    return f"CASE {' '.join(branches)} END"


def _slots(kinds: list[str], options: Options, dialect: TextDialect) -> BuiltStep:
    no_class = 0 if options.numbers_classes else ""
    classes = [
        at + 1 if options.numbers_classes else class_name(each)
        for at, each in enumerate(options.classes)
    ]
    table = [
        {
            "slot": number,
            "slot_kind": kind,
            "slot_side": side,
            "slot_place": int(kind[3:]) if kind.startswith("top") else at + 1,
            "class_of_slot": classes[at] if kind == "ranking" else no_class,
        }
        for kind, numbers in slot_numbers(kinds, options).items()
        for at, number in enumerate(numbers)
        for side in (["actual", "predicted"] if kind == "decision" else [""])
    ]
    short = "as_short" if options.numbers_classes else "as_class"
    columns = {
        "evalsql_slot": dialect.expand("as_short", "slot"),
        "slot_kind": "slot_kind",
        "slot_side": "slot_side",
        "slot_place": "slot_place",
        "slot_class": dialect.expand(short, "class_of_slot"),
    }
    return BuiltStep(
        "The two-class problems that the metrics need.",
        columns,
        "FROM " + dialect.small_table("given", table),
    )


def _names(
    request: Request, options: Options, source: SourceSql, dialect: TextDialect
) -> dict[str, str]:
    texts = [_text_of(name, options, source, dialect) for name in options.predictions] or ["NULL"]
    rivals = by_number("evalsql_model", texts[1:] or ["NULL"])
    own = texts[0] if request.input.is_paired else by_number("evalsql_model", texts)
    if request.input.has_sides:
        own = f"CASE WHEN evalsql_side = 1 THEN {own} ELSE {rivals} END"
    names = {
        "actual_text": _text_of(options.label, options, source, dialect),
        "prediction_text": own,
        "rival_text": rivals if request.input.is_paired else "NULL",
    }
    sides = {
        "actual": "actual_text",
        "prediction": "prediction_text",
        "rival_prediction": "rival_text",
    }
    folds = not (source.is_checked or case_matters(options.classes))
    for name, text in sides.items():
        names[name] = text
        if options.numbers_classes or (options.classes and folds):
            names[name] = as_listed(text, folds, options, dialect)
    return names


def _misspelled_numerals(
    request: Request, options: Options, dialect: TextDialect
) -> dict[str, Any]:
    """Whether a prediction is outside --classes but has the value of one, as 10 has of 010."""
    names = [class_name(each) for each in options.classes]
    values = ", ".join([dialect.double(float(name)) for name in names if is_numeral(name)])
    sides = ["prediction", "rival_prediction"] if request.input.is_paired else ["prediction"]
    tests = [
        f"({dialect.expand('numeral_in', side)} IN ({values}) "
        f"AND {side} NOT IN ({', '.join(names_of(options, dialect))}))"
        for side in sides
    ]
    return {
        "lists_numerals": values != ""
        and len(options.predictions) > 0
        and len(request.input.slots) > 0,
        "misspells_numeral": f"CASE WHEN {' OR '.join(tests)} THEN 1 END",
    }


def as_listed(text: str, folds: bool, options: Options, dialect: TextDialect) -> str:
    """The class of --classes that a text names. Any other is itself, or has the number 0."""
    names = names_of(options, dialect)
    # The engine lowers both sides, since engines differ on letters beyond ASCII.
    words = [dialect.expand("word_in", each) if folds else each for each in [text, *names]]
    meanings = [str(at + 1) if options.numbers_classes else name for at, name in enumerate(names)]
    branches = " ".join([f"WHEN {words[at + 1]} THEN {each}" for at, each in enumerate(meanings)])
    if not options.numbers_classes:
        return f"CASE {words[0]} {branches} ELSE {text} END"
    number = f"CASE WHEN {text} IS NOT NULL THEN CASE {words[0]} {branches} ELSE 0 END END"
    return dialect.expand("as_short", number)


def _text_of(column: str, options: Options, source: SourceSql, dialect: TextDialect) -> str:
    if source.is_checked:
        return dialect.expand("as_class", source.outcomes[column])
    raw, listed = raw_name(column, options), [each.lower() for each in options.classes]
    words = [word for word in MISSING if word not in listed]
    if column != options.label and listed and all(is_numeral(each) for each in listed):
        words.append(NO_NUMBER)
    missing = ", ".join([dialect.text(word) for word in words])
    is_given = f"{dialect.expand('word_in', raw)} NOT IN ({missing})"
    return dialect.expand(
        "as_class", f"CASE WHEN {is_given} THEN {dialect.expand('class_in', raw)} END"
    )


def _over_scores(scores: list[str], options: Options, dialect: TextDialect) -> dict[str, str]:
    if not scores:
        unused = ["score_total", "best_score", "least_score", "true_score", "classes_ahead"]
        unused += ["score_squares", "slot_score", "predicted"]
        return {name: "prediction" if name == "predicted" else "1" for name in unused}
    best = " ".join([f"WHEN {score} THEN {at + 1}" for at, score in enumerate(scores)])
    # The square of a tiny or huge score is an error on some engines.
    squares = [
        f"CASE WHEN {each} BETWEEN 1e-20 AND 1 THEN {each} * {each} ELSE 0 END" for each in scores
    ]
    # A tie goes to the class that comes first.
    ahead = [
        f"CASE WHEN {score} > true_score OR ({score} = true_score AND actual_place > {at + 1}) "
        "THEN 1 ELSE 0 END"
        for at, score in enumerate(scores)
    ]
    predicted = dialect.expand("as_short", f"CASE best_score {best} END")
    return {
        "score_total": nested("", " + ", scores),
        "score_squares": nested("", " + ", squares),
        "best_score": nested("MAX" if dialect.name == "sqlite" else "GREATEST", ", ", scores),
        "least_score": nested("MIN" if dialect.name == "sqlite" else "LEAST", ", ", scores),
        "true_score": picked("actual_place", scores),
        "slot_score": picked("slot_place", scores),
        "classes_ahead": nested("", " + ", ahead),
        "predicted": "prediction" if options.predictions else predicted,
    }


def _over_a_list(options: Options, dialect: TextDialect) -> dict[str, str]:
    """The same as `_over_scores`, for DuckDB's list `all_scores`."""
    is_ahead = "score > true_score OR (score = true_score AND actual_place > place)"
    predicted = dialect.expand("as_short", "LIST_POSITION(all_scores, best_score)")
    is_complete = "LIST_COUNT(all_scores) = LEN(all_scores)"
    return {
        "score_total": f"CASE WHEN {is_complete} THEN LIST_SUM(all_scores) END",
        "score_squares": "LIST_SUM([score * score FOR score IN all_scores])",
        "best_score": "LIST_MAX(all_scores)",
        "least_score": "LIST_MIN(all_scores)",
        "true_score": "all_scores[actual_place]",
        "slot_score": "all_scores[slot_place]",
        "classes_ahead": f"LEN([place FOR score, place IN all_scores IF {is_ahead}])",
        "predicted": "prediction" if options.predictions else predicted,
    }


def picked(place: str, scores: list[str]) -> str:
    branches = [f"WHEN {at + 1} THEN {score}" for at, score in enumerate(scores)]
    chunks = [
        f"WHEN {place} <= {at + CHUNK} THEN CASE {place} {' '.join(branches[at : at + CHUNK])} END"
        for at in range(0, len(scores), CHUNK)
    ]
    return f"CASE {' '.join(chunks)} END" if chunks[1:] else by_number(place, scores)
