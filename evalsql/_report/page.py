"""Lays a report's figures out as one self-contained page."""

from itertools import accumulate
from pathlib import Path

from evalsql._output.charts import drawings, style  # First, so that a missing extra is named.

# isort: split
import jinja2

from evalsql._output.view import key_text, visible
from evalsql._report import panels, slider, tables, wording
from evalsql._report.bands import SLIDER_STEPS
from evalsql._report.figures import Figures, Sql
from evalsql._report.findings import findings
from evalsql._report.shown_metrics import shown_for

_MOST_SQL = 450_000
_MOST_SQL_OF_MANY_MODELS = 200_000
"""The most characters of SQL on a page. Many models' figures need most of its 3 MB."""


def render(figures: Figures, source_name: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"key": key_text, "visible": visible}
    environment.globals |= {
        "colours": style.COLOURS,
        "names": wording.NAMES,
        "text": wording.text,
        "cut_text": wording.cut_text,
        "interval": wording.interval,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    options = figures.options
    of_two = [] if options.multiclass else figures.models
    sliders = [slider.of(model, options.lower_is_positive) for model in of_two]
    return environment.get_template("page.html").render(
        figures=figures,
        options=options,
        source_name=source_name,
        findings=findings(figures),
        cards=shown_for(options).headline,
        panels=panels,
        tables=tables,
        slider=slider,
        sliders=sliders,
        statements=_sql_that_fits(figures),
        slider_steps=SLIDER_STEPS,
        slider_data={
            "size": style.SIZE,
            "markers": drawings.MARKERS,
            "figures": slider.FIGURES,
            "rates": slider.OF_GROUPS,
            "models": sliders,
        },
    )


def _sql_that_fits(figures: Figures) -> list[Sql]:
    most = _MOST_SQL if len(figures.models) < 4 else _MOST_SQL_OF_MANY_MODELS
    sizes = accumulate(len(each.text) for each in figures.statements)
    return [each for each, size in zip(figures.statements, sizes, strict=True) if size <= most]
