"""Lays a report's figures out as one self-contained page."""

from pathlib import Path

from evalsql._output.charts import drawings, style  # First, so that a missing extra is named.

# isort: split
import jinja2

from evalsql._output.view import key_text, visible
from evalsql._report import panels, slider, tables, wording
from evalsql._report.bands import SLIDER_STEPS
from evalsql._report.figures import Figures
from evalsql._report.findings import findings
from evalsql._report.gathering import MODELS_WITH_SQL

_CARDS = ("auc", "precision", "recall", "accuracy", "average_precision", "brier")
_CARDS_OF_CLASSES = ("accuracy", "balanced_accuracy", "macro_f1", "mcc", "macro_auc", "log_loss")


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
        "interval": wording.interval,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    options = figures.options
    sliders = [] if options.multiclass else [slider.of(model) for model in figures.models]
    return environment.get_template("page.html").render(
        figures=figures,
        options=options,
        source_name=source_name,
        findings=findings(figures),
        cards=_CARDS_OF_CLASSES if options.multiclass else _CARDS,
        panels=panels,
        tables=tables,
        slider=slider,
        sliders=sliders,
        models_with_sql=MODELS_WITH_SQL,
        slider_steps=SLIDER_STEPS,
        slider_data={
            "size": style.SIZE,
            "markers": drawings.MARKERS,
            "rates": slider.OF_GROUPS,
            "models": sliders,
        },
    )
