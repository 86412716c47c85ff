"""An opened and checked source, on which commands run."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from evalsql._api import doubts as _review
from evalsql._api import store as _store
from evalsql._api.result import CheckResult, Result
from evalsql._commands import analyses as _analyses
from evalsql._commands.analyses import Analysis
from evalsql._commands.options import Options
from evalsql._engines.base import Engine
from evalsql._engines.duck import Duck, translated_errors
from evalsql._input import profile as _profile
from evalsql._input.profile import Profile
from evalsql._input.sources.source import Source
from evalsql._input.sources.table import Table
from evalsql._statement import builder as _statement
from evalsql._statement.builder import Statement

_NOT_DOUBLES = {
    **dict.fromkeys(("actual", "predicted", "model_a", "model_b", "requirement"), "VARCHAR"),
    "passed": "BOOLEAN",
}


@dataclass
class Evaluation:
    engine: Engine
    table: Table
    profile: Profile
    warnings: list[str] = field(default_factory=list)

    def statement(self, analysis: Analysis, options: Options) -> Statement:
        """`options` may leave out models and keys that the source was opened with."""
        self._warn(_review.before(analysis, options, self.profile))
        return _statement.build(analysis, options, self.table, self.engine.dialect, self.profile)

    def run(self, analysis: Analysis, options: Options) -> Result:
        statement = self.statement(analysis, options)
        if isinstance(self.engine, Duck):
            with translated_errors():
                stored = _store.from_relation(self.engine.relation(statement.sql))
        else:
            rows = self.engine.fetch(statement.sql).rows
            types = _types(analysis, options, statement)
            stored = _store.from_rows(rows, types, options.group_names)
        if not self.profile.scores_checked and len(stored.relation.filter("n_excluded > 0")):
            # Some scores may be missing, and the warning should say where.
            self.warnings = [each for each in self.warnings if each not in self.profile.warnings]
            self._warn(_profile.take(self.engine, self.table, options, None).warnings)
        self._warn(_review.after(analysis, options, self.profile, stored))
        kind = CheckResult if analysis.command == "check" else Result
        return kind(stored, analysis.command, statement, tuple(self.warnings))

    def _warn(self, warnings: Iterable[str]) -> None:
        self.warnings += [each for each in warnings if each not in self.warnings]


@contextmanager
def opened(source: Source, options: Options, only: Analysis | None) -> Iterator[Evaluation]:
    """The checks run anew each time, since the data may have changed."""
    warnings: list[str] = []
    with ExitStack() as stack:
        engine, table = source.open(stack, options, warnings.append)
        profile = _profile.take(engine, table, options, only)
        yield Evaluation(engine, table, profile, [*warnings, *profile.warnings])


def _types(analysis: Analysis, options: Options, statement: Statement) -> dict[str, str | None]:
    """The result's types, which drivers spell in many ways. Keys keep theirs."""
    whole = _analyses.whole_columns(analysis.command, options.weight is not None)
    types: dict[str, str | None] = dict.fromkeys(statement.keys)
    if options.time:
        types["period"] = "DATE"
    for name in analysis.columns:
        types[name] = "BIGINT" if name in whole else _NOT_DOUBLES.get(name, "DOUBLE")
    return types
