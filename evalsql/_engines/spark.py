"""A SparkSession, classic or Connect."""

import signal
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from evalsql._engines import interrupts
from evalsql._engines.base import Rows, failure
from evalsql._sql.dialects import Dialect

_PASSES, _ENOUGH_PASSES = "spark.sql.analyzer.maxIterations", 300


class Spark:
    def __init__(self, session: Any, dialect: Dialect) -> None:
        self.dialect = dialect
        self._session = session

    def fetch(self, sql: str) -> Rows:
        try:
            # Py4J may turn Ctrl-C into a network error, which `calling` turns back.
            with (
                interrupts.calling(lambda: None, signal.SIGINT.__eq__),
                self._cancelled_if_left(),
                self._analysing_longer(),
            ):
                frame = self._session.sql(sql)
                return Rows(list(frame.columns), [tuple(row) for row in frame.collect()])
        except Exception as error:  # PySpark and Py4J share no base class.
            raise failure(self.dialect.name, error) from None

    @contextmanager
    def _analysing_longer(self) -> Iterator[None]:
        """Raise the analyser's limit of 100 passes for the block. Each CTE takes about two."""
        with ExitStack() as restoring:
            # Some clusters forbid the setting, and most statements need none.
            with suppress(Exception):
                usual = self._session.conf.get(_PASSES)
                self._session.conf.set(_PASSES, max(int(usual), _ENOUGH_PASSES))
                restoring.callback(self._session.conf.set, _PASSES, usual)
            yield

    @contextmanager
    def _cancelled_if_left(self) -> Iterator[None]:
        """Tag the block's jobs, and cancel them if it raises, since they would outlive it."""
        if type(self._session).__module__.startswith("pyspark.sql.connect"):
            owner, methods = self._session, ("addTag", "interruptTag", "removeTag")
        else:
            owner = getattr(self._session, "sparkContext", None)
            methods = ("addJobTag", "cancelJobsWithTag", "removeJobTag")
        add, cancel, remove = methods
        tag = f"evalsql-{uuid.uuid4().hex}"

        def attempt(method: str) -> None:
            # Spark has tags from 3.5, and some clusters forbid them.
            with suppress(Exception):
                getattr(owner, method)(tag)

        attempt(add)
        try:
            yield
        except BaseException:
            attempt(cancel)
            raise
        finally:
            attempt(remove)
