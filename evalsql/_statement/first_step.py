"""Builds the `predictions` step, which turns the user's columns into our private ones.

Every difference between engines ends here: later steps see numbered keys, a label of 0 or 1,
and doubles.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from evalsql._commands.options import Options, Role
from evalsql._errors import OptionError
from evalsql._input.labels import MISSING, Classes, spellings_of
from evalsql._input.profile import Profile
from evalsql._input.sources.table import Column, Table
from evalsql._sql.dialects import Dialect

MODEL = "evalsql_model"
"""The key that tells several models apart."""
_NUMBER = "evalsql_number"
"""The same number, which a single model has too."""
_MODELS = "evalsql_each_model"


def by_number(number: str, choices: Sequence[exp.Expr]) -> exp.Expr:
    """The choice that a column counting from 1 points to."""
    if len(choices) == 1:
        return choices[0]
    branches = [exp.If(this=exp.convert(n), true=each) for n, each in enumerate(choices, 1)]
    return exp.Case(this=exp.column(number), ifs=branches)


class _Spelled(NamedTuple):
    """A column of classes, read as the type that the spelling of --positive gives."""

    value: exp.Expr
    is_given: exp.Expr
    named: list[exp.Expr]
    """The positive class, then the negative if it is named."""


@dataclass(frozen=True)
class FirstStep:
    table: Table
    options: Options
    dialect: Dialect
    profile: Profile | None
    """None when no data may be read: classes then go by how the options spell them."""
    paired: bool
    """Each row holds the first model's score and one rival's."""
    ranks_only: bool
    """No score is shown or compared with a threshold, so float32 may simply be widened."""
    negated: bool
    narrow_keys: bool = False

    @property
    def models(self) -> tuple[str, ...]:
        return self.options.models[1:] if self.paired else self.options.models

    @property
    def group_keys(self) -> list[str]:
        return [f"evalsql_key_{n}" for n, _ in enumerate(self.options.group_names, 1)]

    @property
    def keys(self) -> list[str]:
        """All that the steps group by."""
        return list(self._key_values())

    def select(self) -> exp.Select:
        options = self.options
        scores = [self._score(name) for name in options.scores]
        scores += [self._double(self._outcome(name)) for name in options.predictions]
        rival = self.dialect.value(None)
        score = by_number(_MODELS, scores)
        if self.paired:
            rival = by_number(_MODELS, scores[1:])
            score = exp.case().when(rival.is_(exp.null()).not_(), scores[0])
        several = len(self.models) > 1
        columns = {
            **self._key_values(),
            _NUMBER: exp.column(_MODELS) if several else exp.convert(1),
            "evalsql_label": self._outcome(options.label),
            "evalsql_score": score,
            "evalsql_rival": rival,
            "evalsql_weight": self._multiplier(options.weight),
            "evalsql_count": self._multiplier(options.count),
        }
        if self.profile is None:
            columns["evalsql_other_label"] = self._other(options.label)
            others = [exp.null() for _ in options.scores] + [*map(self._other, options.predictions)]
            columns["evalsql_other_prediction"] = by_number(_MODELS, others)
        select = exp.Select(expressions=[exp.alias_(v, name) for name, v in columns.items()])
        if several:
            numbers = [{_MODELS: n} for n, _ in enumerate(self.models, 1)]
            models = self.dialect.rows(numbers).subquery("evalsql_models")
            select = select.join(models, join_type="cross", copy=False)
        return self.table.read(select)

    def _key_values(self) -> dict[str, exp.Expr]:
        values = [self._key(name) for name in self.options.by]
        if self.options.time:
            time = self.table.columns[Role.TIME, self.options.time].value
            values.append(self.dialect.call(f"{self.options.every}_of", time))
        keys = dict(zip(self.group_keys, values, strict=True))
        if "exact_key" in self.dialect.macros:
            for key in self.group_keys[: len(self.options.by)]:
                keys[f"{key}_exact"] = self.dialect.call("exact_key", keys[key])
        return keys | ({MODEL: exp.column(_MODELS)} if len(self.models) > 1 else {})

    def is_narrowed(self, name: str) -> bool:
        """A short sort key is faster. Should the data outgrow it, the cast fails loudly."""
        found = self.profile.columns.get((Role.KEY, name), {}) if self.profile else {}
        ends = (found.get("lowest"), found.get("highest"))
        return self.narrow_keys and all(end is not None and abs(end) < 2**15 for end in ends)

    def _key(self, name: str) -> exp.Expr:
        column = self.table.columns[Role.KEY, name]
        may_hold_nan = column.type in (None, "FLOAT", "DOUBLE")
        value = self.dialect.call("key_in", column.value) if may_hold_nan else column.value
        return exp.cast(value, "SMALLINT") if self.is_narrowed(name) else value

    def _double(self, value: exp.Expr) -> exp.Expr:
        return self.dialect.call("as_double", value)

    def _score(self, name: str) -> exp.Expr:
        column = self.table.columns[Role.NUMBER, name]
        may_be_float32 = column.type in (None, "FLOAT") and not self.ranks_only
        score = self.dialect.call(
            "printed_number_in" if may_be_float32 else "number_in", column.value
        )
        return exp.Sub(this=exp.convert(0), expression=score) if self.negated else score

    def _multiplier(self, name: str | None) -> exp.Expr:
        if name is None:
            return self.dialect.value(1.0)
        return self.dialect.call("number_in", self.table.columns[Role.NUMBER, name].value)

    def _outcome(self, name: str) -> exp.Expr:
        """1, 0, or NULL for a row that is left out."""
        column = self.table.columns[Role.CLASS, name]
        if self.profile is not None:
            return self._found_outcome(column, self.profile.classes[name])
        value, is_given, (positive, *negative) = self._spelled(column)
        is_negative = is_given.and_(value.eq(negative[0])) if negative else is_given
        return exp.case().when(value.eq(positive), "1").when(is_negative, "0")

    def _found_outcome(self, column: Column, classes: Classes) -> exp.Expr:
        value = column.value
        found = (*classes.positive, *classes.negative)
        if "exact_spelling" in self.dialect.macros and any(isinstance(v, str) for v in found):
            value = self.dialect.call("exact_spelling", value)
        elif "as_bytes" in self.dialect.macros and any(isinstance(v, bytes) for v in found):
            value = self.dialect.call("as_bytes", value)

        def among(values: Sequence[object]) -> exp.Expr:
            literals = [self.dialect.value(each) for each in values]
            if len(literals) > 1:
                return value.isin(*literals)
            return value.eq(literals[0]) if literals else exp.false()

        if not classes.rest_is_negative:
            is_negative = among(classes.negative)
        elif any(isinstance(each, float) for each in classes.missing):
            is_negative = self.dialect.call("holds_number", value)
        else:
            is_missing = among(classes.missing) if classes.missing else value.is_(exp.null())
            is_negative = is_missing.not_()
        return exp.case().when(among(classes.positive), "1").when(is_negative, "0")

    def _spelled(self, column: Column) -> _Spelled:
        options, dialect = self.options, self.dialect
        if options.positive is None and options.negative is not None:
            raise OptionError("With no data to look at, --negative needs --positive too.")
        named = [1 if options.positive is None else options.positive]
        named += [] if options.negative is None else [options.negative]
        words = spellings_of(named)
        is_given: exp.Expr
        if set(words) <= {"true", "false"}:
            is_given = column.value.is_(exp.null()).not_()
            return _Spelled(column.value, is_given, [dialect.value(w == "true") for w in words])
        if all(word.removeprefix("-").replace(".", "", 1).isdecimal() for word in words):
            is_given = dialect.call("holds_number", column.value)
            return _Spelled(self._double(column.value), is_given, [*map(exp.Literal.number, words)])
        # The engine lowers both sides, since engines differ on letters beyond ASCII.
        value, *texts = (
            dialect.call("word_in", each)
            for each in (column.value, *(dialect.value(str(name)) for name in named))
        )
        return _Spelled(value, value.isin(*(w for w in MISSING if w not in words)).not_(), texts)

    def _other(self, name: str) -> exp.Expr:
        value, is_given, (positive, *_) = self._spelled(self.table.columns[Role.CLASS, name])
        # Not every engine has MIN of a boolean.
        other = exp.convert(0) if isinstance(positive, exp.Boolean) else value
        return exp.case().when(value.neq(positive).and_(is_given), other)
