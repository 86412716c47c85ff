"""The rows that a command gave."""

import os
import shutil
import threading
from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyRelation

from evalsql._api.evaluation import Answer
from evalsql._commands.record import Look
from evalsql._errors import EvalSQLError
from evalsql._input.sources.frames import ArrowStream
from evalsql._output import destination, notebook, terminal, writers
from evalsql._output.view import View


class Result:
    """A finished result. It stays usable after its source is closed or changed.

    Several threads may read it at once.
    """

    def __init__(self, answer: Answer, look: Look, sources: Sequence[os.PathLike[str]]) -> None:
        self._answer = answer
        self._look = look
        self._sources = sources
        # The rows are in one DuckDB connection, which serves one reader at a time.
        self._reading = threading.RLock()

    @property
    def columns(self) -> list[str]:
        return [*self._answer.statement.leading, *self._answer.statement.types]

    @property
    def warnings(self) -> list[str]:
        """What the run warned of."""
        return list(self._answer.warnings)

    def to_dicts(self) -> list[dict[str, Any]]:
        """One dict per row. An undefined value is None."""
        with self._reading:
            return [dict(zip(self.columns, row, strict=True)) for row in self._relation.fetchall()]

    def to_pandas(self) -> Any:
        _require("pandas")
        with self._reading:
            return self._relation.df()

    def to_polars(self) -> Any:
        with self._reading:
            return _require("polars").DataFrame(ArrowStream(self._relation))

    def to_arrow(self) -> Any:
        with self._reading:
            return _require("pyarrow").table(ArrowStream(self._relation))

    def write(self, output: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a file, whole or not at all. The format follows the extension unless given."""
        path = destination.checked(output, self._sources)
        with self._reading:
            writers.to_file(self._view, path, writers.format_for(path, format))

    def plot(self) -> Any:
        """An Altair chart of a confusion matrix, a ROC or PR curve, calibration or lift."""
        from evalsql._output.charts import plots

        with self._reading:
            return plots.chart(self._view)

    def __len__(self) -> int:
        with self._reading:
            return len(self._relation)

    def __repr__(self) -> str:
        with self._reading:
            return terminal.render(
                self._view, shutil.get_terminal_size().columns, "use .to_dicts()"
            )

    def _repr_html_(self) -> str:
        with self._reading:
            return notebook.render(self._view)

    @property
    def _relation(self) -> DuckDBPyRelation:
        return self._answer.stored.relation

    @property
    def _view(self) -> View:
        return View(self._relation, self._look, self._answer.statement.leading)


class CheckResult(Result):
    """The result of `check`. It is true only if it passed."""

    @property
    def passed(self) -> bool:
        """Whether every requirement holds in every group."""
        with self._reading:
            return len(self) > 0 and self._view.failures == 0

    def __bool__(self) -> bool:
        return self.passed


def _require(package: str) -> Any:
    try:
        return __import__(package)
    except ImportError:
        raise EvalSQLError(f"This needs {package}. Add it with: pip install {package}") from None
