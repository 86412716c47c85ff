"""Parses --where, --column, --baseline and --query: all of the user's text that is read as SQL."""

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from evalsql._errors import OptionError, shown
from evalsql._sql.dialects import Dialect, verbatim

MAX_LENGTH = 200_000
MAX_NESTING = 25

_NESTING = {
    TokenType.L_PAREN: 1,
    TokenType.L_BRACKET: 1,
    TokenType.CASE: 1,
    TokenType.R_PAREN: -1,
    TokenType.R_BRACKET: -1,
    TokenType.END: -1,
}


def condition(text: str, flag: str, dialect: Dialect, runs_on: Dialect | None = None) -> exp.Expr:
    parsed = _parse(text, flag, dialect)
    if not isinstance(parsed, exp.Condition | exp.Paren | exp.Subquery):
        raise OptionError(f"{flag} takes one condition, such as \"region = 'EU'\".")
    return _as_written(text, dialect) if runs_on is dialect else parsed


def expression(text: str, flag: str, dialect: Dialect, runs_on: Dialect | None = None) -> exp.Expr:
    parsed = _parse(text, flag, dialect)
    if isinstance(parsed, exp.Alias | exp.Star | exp.Command | exp.Select | exp.DDL | exp.Drop):
        raise OptionError("--column takes a name and one expression, such as 'mass=w * k'.")
    return _as_written(text, dialect) if runs_on is dialect else parsed


def subquery(text: str, dialect: Dialect, runs_on: Dialect) -> exp.Expr:
    parsed = _parse(text, "--query", dialect)
    if not isinstance(parsed, exp.Query):
        raise OptionError("--query takes one SELECT statement.")
    alias = exp.TableAlias(this=exp.to_identifier("evalsql_query"))
    if runs_on is dialect:
        # As a table, since sqlglot looks inside a subquery and expects a parsed one.
        return exp.Table(this=_as_written(text, dialect), alias=alias)
    return exp.Subquery(this=parsed, alias=alias)


def _as_written(text: str, dialect: Dialect) -> exp.Expr:
    """The user's SQL unchanged, in brackets, since sqlglot's respelling may change its meaning."""
    tokens = sqlglot.tokenize(text, read=dialect.written_as)
    words = [token for token in tokens if token.token_type != TokenType.SEMICOLON]
    return verbatim(f"({text[words[0].start : words[-1].end + 1]})")


def _parse(text: str, flag: str, dialect: Dialect) -> exp.Expr:
    too_deep = OptionError(f"{flag} nests more than {MAX_NESTING} levels deep. Put it in a view.")
    if len(text) > MAX_LENGTH:
        raise OptionError(f"{flag} is longer than {MAX_LENGTH:,} characters. Put it in a view.")
    try:
        depth = 0
        for token in sqlglot.tokenize(text, read=dialect.written_as):
            depth += _NESTING.get(token.token_type, 0)
            if depth > MAX_NESTING:
                raise too_deep
        statements = sqlglot.parse(text, read=dialect.written_as)
    except RecursionError:
        raise too_deep from None
    except SqlglotError as error:
        place = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
        near = f"near {shown(place['highlight'])}" if place.get("highlight") else "(an open quote?)"
        raise OptionError(f"{flag} is not valid {dialect.name} SQL {near}.") from None
    found = [each for each in statements if each and not isinstance(each, exp.Semicolon)]
    if len(found) != 1:
        raise OptionError(f"{flag} takes one piece of SQL, not {len(found)} statements.")
    if found[0].find(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Into):
        raise OptionError(f"{flag} may only read data.")
    if found[0].find(exp.Placeholder):
        raise OptionError(f"{flag} has a parameter. Write its value into the SQL.")
    return found[0]
