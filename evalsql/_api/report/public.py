"""The report, as the public API has it."""

import os
from html import escape
from pathlib import Path

from evalsql._api.evaluation import opened
from evalsql._api.job import Job, emit
from evalsql._api.report import figures
from evalsql._api.wording import worded_errors
from evalsql._errors import OptionError
from evalsql._output import destination

_MAX_MODELS = 8


class Report:
    """Made by `Predictions.report`. Like a query, it runs when it is written or shown."""

    def __init__(self, job: Job) -> None:
        if len(job.options.models) > _MAX_MODELS:
            raise OptionError(f"A report tells at most {_MAX_MODELS} models apart. Give fewer.")
        if job.options.total:
            raise OptionError("A report always shows the total, so it takes no --total.")
        self._source = job.source
        self._options = job.options
        self._thresholds = job.prepare(job.options).thresholds

    def to_html(self) -> str:
        """Run the report's queries, and return the page."""
        from evalsql._api.report import page

        with worded_errors(), opened(self._source, self._options, lambda _: None) as evaluation:
            if evaluation.options.multiclass:
                raise OptionError("A report is of two classes. Give --positive with --one-vs-rest.")
            found = figures.gather(evaluation, self._options, self._thresholds)
        emit(found.warnings)
        target = self._source.target
        name = Path(target).name if isinstance(target, str) and target != "-" else ""
        return page.render(found, self._options, name)

    def write(self, output: str | os.PathLike[str]) -> None:
        """Run the report's queries, and write the page, whole or not at all."""
        with worded_errors():
            path = destination.checked(output, self._source.paths)
        destination.write_text(path, self.to_html())

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 900px; border: 0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
