"""The keys of a result: what says which group or model a row is about."""

from dataclasses import dataclass

from evalsql._commands.options import Options
from evalsql._commands.record import Request, Shape
from evalsql._errors import OptionError, shown


@dataclass(frozen=True)
class Key:
    kind: str
    """`by`, `period`, `model` or, under --multiclass, `slot` and `class`."""
    name: str | None
    """In the result; None for one that is not shown."""
    column: str
    """Its private name in the steps."""


def models_in(request: Request, options: Options) -> list[str]:
    """Those that get rows of their own."""
    return options.models[1:] if request.shape == Shape.PAIR else options.models


def keys_of(request: Request, options: Options) -> list[Key]:
    keys = [Key("by", name, f"evalsql_key_{at + 1}") for at, name in enumerate(options.by)]
    if options.time:
        keys.append(Key("period", "period", "evalsql_period"))
    if len(models_in(request, options)) > 1:
        keys.append(Key("model", None if request.shape == Shape.PAIR else "model", "evalsql_model"))
    keys += _class_keys(request, options)
    names = [name.casefold() for name in [key.name or "" for key in keys] + request.columns]
    for name in options.by:
        if names.count(name.casefold()) > 1 or name.casefold().startswith("evalsql_"):
            raise OptionError(
                f"--by {shown(name)} has the name of a result column. Rename it in a query."
            )
    return keys


def _class_keys(request: Request, options: Options) -> list[Key]:
    if not options.multiclass or "cells" in request.slots:
        return []
    if not request.slots and not options.has_class_scores:
        raise OptionError(
            "This command needs class scores: --class-score, or a --score that is a list. "
            "For --prediction, use summary, metrics or confusion."
        )
    keys = [Key("slot", None if request.slots else "class", "evalsql_slot")]
    name = "class" if request.values.get("per_class") else None
    return keys + ([Key("class", name, "evalsql_class")] if "decided" in request.slots else [])
