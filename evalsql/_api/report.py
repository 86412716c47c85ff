"""The report, as the public API has it."""

import os
from html import escape
from pathlib import Path

from evalsql._errors import OptionError
from evalsql._output import destination
from evalsql._report import gathering
from evalsql._run.evaluation import opened
from evalsql._run.job import Job, emit
from evalsql._run.wording import worded_errors

_MAX_MODELS = 8


class Report:
    """Made by `Predictions.report`. Like a query, it runs when it is written or shown."""

    def __init__(self, job: Job) -> None:
        if len(job.options.models) > _MAX_MODELS:
            raise OptionError(f"A report tells at most {_MAX_MODELS} models apart. Give fewer.")
        if job.options.total:
            raise OptionError("A report always shows the total, so it takes no --total.")
        self._job = job

    def to_html(self) -> str:
        """Run the report's queries, and return the page."""
        from evalsql._report import page

        job = self._job
        with worded_errors(), opened(job.source, job.options, lambda _: None) as evaluation:
            # Class scores in the source may rule out an option.
            job.prepare(evaluation.options)
            found = gathering.gather(evaluation, job.own["threshold"])
        emit(found.warnings)
        target = job.source.target
        name = Path(target).name if isinstance(target, str) and target != "-" else ""
        return page.render(found, name)

    def write(self, output: str | os.PathLike[str]) -> None:
        """Run the report's queries, and write the page, whole or not at all."""
        with worded_errors():
            path = destination.checked(output, self._job.source.places)
        destination.write_text(path, self.to_html())

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 900px; border: 0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
