"""Lays a report's figures out as one self-contained page."""

from pathlib import Path
from typing import Any, NamedTuple

from evalsql._output.charts import drawings, style  # First, so that a missing extra is named.

# isort: split
import jinja2
from markupsafe import Markup

from evalsql._api.report.figures import SLIDER_STEPS, Figure, Figures, Model, Row
from evalsql._commands.options import Options
from evalsql._output.view import figure_text, key_text, visible

_RATES = {
    "precision": "Precision",
    "recall": "Recall",
    "fpr": "False positive rate",
    "accuracy": "Accuracy",
    "f1": "F1",
    "mcc": "MCC",
}
_WIDE = 1020
_SLIDING = ("threshold", "tp", "fp", "fn", "tn", *_RATES)


class Panel(NamedTuple):
    id: str
    title: str
    caption: str
    svg: Markup
    sql: list[str]


def render(figures: Figures, options: Options, source_name: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"key": key_text, "visible": visible}
    sliders = [_slider(model) for model in figures.models]
    return environment.get_template("page.html").render(
        figures=figures,
        options=options,
        source_name=source_name,
        colours=style.COLOURS,
        rates=_RATES,
        text=_text,
        curves=_curves(figures.models),
        panels=_panels(figures.models),
        periods=figures.periods
        and _periods(figures.periods, [m.name for m in figures.models], options),
        sliders=sliders,
        slider_data={"size": style.SIZE, "markers": drawings.MARKERS, "models": sliders},
        slider_steps=SLIDER_STEPS,
        slider_sql=[(model.steps or model.summary).sql for model in figures.models],
    )


def _text(row: Row, column: str) -> str:
    return "\N{EN DASH}" if row[column] is None else figure_text(column, row[column], brief=True)


def _slider(model: Model) -> dict[str, Any]:
    (operating,) = model.summary.rows
    rows = (
        sorted(model.steps.rows, key=lambda row: row["threshold"]) if model.steps else [operating]
    )
    return {
        "start": [row["threshold"] for row in rows].index(operating["threshold"]),
        "steps": [
            {
                "text": {column: _text(row, column) for column in _SLIDING},
                "roc": [row["fpr"], row["recall"]],
                "pr": [row["recall"], row["precision"]],
            }
            for row in rows
        ],
    }


def _rows(figures: list[Figure | None]) -> list[Row]:
    return [row | {"series": row["evalsql_model"]} for each in figures if each for row in each.rows]


def _picture(chart: style.Chart) -> Markup:
    # Vega escapes all text in its SVG.
    return Markup(style.svg(style.themed(chart)))


def _panel(id: str, title: str, caption: str, chart: style.Chart, of: list[Figure | None]) -> Panel:
    return Panel(id, title, caption, _picture(chart), [figure.sql for figure in of if figure])


def _curves(models: list[Model]) -> list[Panel]:
    names = [model.name for model in models]
    points = _rows([model.summary for model in models])
    roc = [row | {"recall": row["tpr"]} for row in _rows([model.roc for model in models])]
    steps = _rows([model.steps for model in models])
    first = points[0]
    cases = first["positives"] + first["negatives"]
    return [
        _panel(
            "roc",
            "ROC curve" if roc else "ROC space",
            "The dot is the operating point; the diagonal is chance.",
            drawings.roc(roc, points, names),
            [model.roc or model.summary for model in models],
        ),
        _panel(
            "pr",
            "Precision and recall",
            "Flagging at random would give the base rate.",
            drawings.pr(steps, points, names, [first["positives"] / cases] if cases else []),
            [model.steps or model.summary for model in models],
        ),
    ]


def _periods(periods: Figure, names: list[str], options: Options) -> Panel:
    caption = f"The band is the {options.level * 100:g}% interval."
    if len(periods.rows) < periods.total:
        caption += f" Only the last {len(periods.rows) // len(names):,} periods are shown."
    chart = drawings.auc_over_time(_rows([periods]), names)
    narrow = _panel("periods", f"AUC by {options.every}", caption, chart, [periods])
    # Shrunk to a phone, the wide chart's labels could not be read. The style sheet shows one.
    wide = _picture(chart.properties(width=_WIDE, height=220))
    return narrow._replace(svg=narrow.svg + wide)


def _panels(models: list[Model]) -> list[Panel]:
    panels = []
    if any(calibrations := [model.calibration for model in models]):
        chart = drawings.calibration(_rows(calibrations), _with(models, "calibration"))
        caption = "On the diagonal, scores can be read as probabilities."
        panels.append(_panel("calibration", "Calibration", caption, chart, calibrations))
    if any(steps := [model.steps for model in models]):
        chart = drawings.gains(_rows(steps), _with(models, "steps"))
        caption = "What reviewing the most positive scores first would find."
        panels.append(_panel("gains", "Gains", caption, chart, steps))
    for number, model in enumerate(models):
        if model.histogram:
            title = "Scores by class" + f": {model.name}" * (len(models) > 1)
            chart = drawings.distributions(model.histogram.rows, model.bar_width)
            caption = "The less the classes overlap, the higher the AUC."
            panels.append(_panel(f"scores-{number}", title, caption, chart, [model.histogram]))
    return panels


def _with(models: list[Model], figure: str) -> list[str | None]:
    """The models that have a figure. The others keep their place, and so each its colour."""
    return [model.name if getattr(model, figure) else None for model in models]
