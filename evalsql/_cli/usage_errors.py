"""What to say of an option that was typed wrongly."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from evalsql._commands.option_values import Option, flag_of
from evalsql._errors import OptionError, shown

_NEAR = 0.75
_MIN_PREFIX = 3


def about_unknown(flag: str, command: str, flags: Mapping[str, Sequence[str]]) -> str:
    """The message for an unknown flag. `flags` has the known flags of each command."""
    owners = [name for name, own in flags.items() if flag in own]
    if owners and command not in flags:
        return f"{flag} goes after the command, as in: evalsql {owners[0]} scores.csv {flag}"
    if owners:
        names = " and ".join(filter(None, [", ".join(owners[:-1]), owners[-1]]))
        return f"{command} has no {flag}. It is an option of {names}."
    # The hyphens, which all have in common, would make any short flag look near.
    word = flag.lstrip("-").lower()
    known = [each.lstrip("-") for each in (*flags.get(command, ["--version"]), "--help")]
    near = [each for each in known if len(word) >= _MIN_PREFIX and each.startswith(word)]
    near = near or difflib.get_close_matches(word, known, n=1, cutoff=_NEAR)
    advice = f"Did you mean --{' or --'.join(near)}?" if near else "See --help."
    return f"No such option: {flag}. {advice}"


@contextmanager
def lists_explained(options: Sequence[Option], given: Mapping[str, Any]) -> Iterator[None]:
    """If an error names a value with commas in it, add that the flag can be repeated instead."""
    try:
        yield
    except OptionError as error:
        for option in options:
            values = (option.repeats and given[option.name]) or []
            if any("," in value and shown(value) in str(error) for value in values):
                raise OptionError(f"{error} For several, repeat {flag_of(option)}.") from None
        raise
