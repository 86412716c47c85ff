"""The report, as the public API has it."""

import os
from html import escape
from pathlib import Path
from typing import Any

from evalsql._api import evaluation as _evaluation
from evalsql._api.query import emit
from evalsql._commands import analyses as _analyses
from evalsql._commands.options import Options
from evalsql._errors import OptionError
from evalsql._input.sources.source import Source
from evalsql._output import destination
from evalsql._report import figures
from evalsql._statement import builder as _statement

_MAX_MODELS = 8


class Report:
    """Made by `Predictions.report`. Like a query, it runs when it is written or shown."""

    def __init__(self, source: Source, options: Options, threshold: Any) -> None:
        if len(options.models) > _MAX_MODELS:
            raise OptionError(f"A report tells at most {_MAX_MODELS} models apart. Give fewer.")
        self._headline = _analyses.at_thresholds("summary", options, threshold, ci=True)
        _statement.key_names(self._headline, options)
        self._source = source
        self._options = options

    def to_html(self) -> str:
        """Run the report's queries, and return the page."""
        from evalsql._report import page

        with _evaluation.opened(self._source, self._options, None) as evaluation:
            found = figures.gather(evaluation, self._options, self._headline)
        emit(found.warnings)
        target = self._source.target
        name = Path(target).name if isinstance(target, str) and target != "-" else ""
        return page.render(found, self._options, name)

    def write(self, output: str | os.PathLike[str]) -> None:
        """Run the report's queries, and write the page, whole or not at all."""
        destination.write_text(destination.checked(output, self._source.paths), self.to_html())

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 900px; border: 0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
