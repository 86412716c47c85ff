"""Messages are written with flags. On their way to a Python caller they get keywords instead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from evalsql._commands import COMMANDS
from evalsql._commands.option_values import flag_of
from evalsql._commands.options import OF_SOURCES, SHARED
from evalsql._errors import EvalSQLError

_keeps_flags = ContextVar("keeps_flags", default=False)

_OF_COMMANDS = [option for command in COMMANDS.values() for option in command.options]
_KEYWORDS = {
    flag_of(option): option.name for option in (*SHARED.values(), *OF_SOURCES, *_OF_COMMANDS)
} | {"--db": "connection", "--format": "format", "--sql": ".sql()", "--plot": ".plot()"}
_PIECE = re.compile(
    r"""
    (?<!\w) (?: '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" )  # A user's value, which stays as it is.
    | (?<![\w/-]) (?:
        (?P<repeated>--[a-z-]+) \ (?P<first>\w+) \ (?P=repeated) \ (?P<second>\w+)
        | (?P<example>--[a-z-]+) \ (?P<value>
            (?:cp1252|utf-16|redshift|negative)\b
            | (?<=--count\ )count\b | (?<=--weight\ )weight\b | (?<=--by\ )model\b
            | (?<=--classes\ )labels\b
            | (?:(?<=--require\ )|(?<=--column\ )) '[^']*' (?=[.,]|$)
        )
        | (?P<flag>--[a-z-]+)
    )
    """,
    re.VERBOSE,
)


@contextmanager
def flags_kept() -> Iterator[None]:
    """For the command line, which shares this layer."""
    token = _keeps_flags.set(True)
    try:
        yield
    finally:
        _keeps_flags.reset(token)


def worded(message: str) -> str:
    return message if _keeps_flags.get() else _PIECE.sub(_in_python, message)


@contextmanager
def worded_errors() -> Iterator[None]:
    try:
        yield
    except EvalSQLError as error:
        error.args = (worded(str(error)),)
        raise


def _in_python(piece: re.Match[str]) -> str:
    keyword = _KEYWORDS.get(piece["repeated"] or piece["example"] or piece["flag"])
    if keyword is None:
        return piece[0]
    if piece["repeated"]:
        return f"{keyword}={[piece['first'], piece['second']]}"
    if piece["example"]:
        return f"{keyword}=" + repr(piece["value"].strip("'"))
    return f"`{keyword}`"
