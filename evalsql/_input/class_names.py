"""Under --multiclass, decides which class each value in a label or prediction column names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from evalsql._commands.options import MAX_CLASSES, Options
from evalsql._commands.words import MISSING, case_matters, class_name
from evalsql._errors import InputError, listed, shown
from evalsql._input.labels import unwrapped

Counts = Mapping[object, int]
"""How many rows hold each value, the commonest first."""

MAX_VALUES = 10 * MAX_CLASSES
"""In one column: a class has several spellings, and a model many ways to decline."""
_ENOUGH_ROWS = 50


@dataclass(frozen=True)
class Named:
    names: dict[str, dict[object, str | None]]
    """For each column, the class of each value, or None if the value is missing."""
    warnings: list[str]


def refuse_free_text(column: str, classes: int, limit: int = MAX_CLASSES) -> None:
    if classes > limit:
        raise InputError(
            f"{shown(column)} holds over {limit:,} values, and --multiclass takes "
            f"{MAX_CLASSES:,} classes. If it is free text or an id, derive the class with --column."
        )


def named(options: Options, found: Mapping[str, Counts], uses_predictions: bool) -> Named:
    fold = str if case_matters(options.classes) else str.casefold
    known = {fold(class_name(unwrapped(each))): class_name(each) for each in options.classes}
    listed_names = set(known.values())
    names: dict[str, dict[object, str | None]] = {}
    # The label comes first, so its commonest spelling names a class that --classes does not.
    for column, counts in found.items():
        names[column] = {}
        for value in (each for each in counts if each is not None):
            text = str(value).lower() if isinstance(value, bool) else class_name(unwrapped(value))
            is_missing = text.casefold() in MISSING and fold(text) not in known
            names[column][value] = None if is_missing else known.setdefault(fold(text), text)
    held = {column: set(each.values()) - {None} for column, each in names.items()}
    labels = held[options.label]
    for column in [options.label] if options.classes else held:
        refuse_free_text(column, len(held[column]))
    if not labels:
        raise InputError(f"No usable rows: every value in {shown(options.label)} is missing.")
    if options.classes and (strays := sorted(map(str, labels - listed_names))):
        raise InputError(
            f"{shown(options.label)} holds {listed(strays)}, but the classes are "
            f"{listed(options.classes)}. Name them all, in order, with --classes; "
            "or leave those rows out with --where."
        )
    for column in options.predictions:
        _check_predictions(column, held[column], labels | listed_names)
    used = found if uses_predictions else {options.label: found[options.label]}
    return Named(names, _warnings(options, used, names))


def _check_predictions(column: str, predicted: set[str | None], classes: set[str | None]) -> None:
    strays = sorted(map(str, predicted - classes))
    are_scores = any(re.fullmatch(r"-?\d*\.\d+(e-\d+)?", each) for each in strays)
    if not predicted & classes or (are_scores and len(strays) > len(classes)):
        raise InputError(
            f"{shown(column)} holds {listed(strays) or 'nothing'}, but the labels are "
            f"{listed(sorted(map(str, classes)))}. --prediction takes classes spelled like the "
            "labels; for probabilities use --class-score."
        )
    # They cannot just be merged, since codes such as 1.1 and 1.10 may be two classes.
    by_value = {_without_last_zeros(each): each for each in map(str, classes)}
    for stray in strays:
        if twin := by_value.get(_without_last_zeros(stray)):
            raise InputError(
                f"{shown(column)} holds {shown(stray)}, but the labels have {shown(twin)}. If they "
                "are one class, cast both columns to one type with --column; if two, name all the "
                "--classes."
            )


def _without_last_zeros(name: str) -> str:
    return name.rstrip("0") if re.fullmatch(r"-?\d+\.\d+", name) else name


def _warnings(
    options: Options, found: Mapping[str, Counts], names: Mapping[str, Mapping[object, str | None]]
) -> list[str]:
    warnings = []
    rows = sum(found[options.label].values())
    for column, counts in found.items():
        missing = sum(count for value, count in counts.items() if not names[column].get(value))
        advice = (
            " If the model declined to answer, that flatters it: give those rows a word with "
            "--column and COALESCE, and name the --classes, so that they count as wrong."
        )
        if missing:
            warnings.append(
                f"{missing:,} of {rows:,} rows are left out, because {shown(column)} is missing."
                + advice * (column != options.label)
            )
    labels = names[options.label]
    texts = {class_name(unwrapped(value)): name for value, name in labels.items() if name}
    merged = [(text, name) for text, name in texts.items() if text != name and name in texts]
    if merged and not options.classes:
        warnings.append(
            f"{shown(options.label)} holds {listed(merged[0])}, which are read as one class. "
            "If letter case tells classes apart, name them all with --classes."
        )
    if rows >= _ENOUGH_ROWS and len(texts) > 0.9 * rows and not options.classes:
        warnings.append(
            f"Nearly every row has a class of its own. Check that {shown(options.label)} is "
            "the label, and not an id or free text."
        )
    return warnings
