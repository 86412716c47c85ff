"""The commands that judge a model at given thresholds."""

from dataclasses import replace
from typing import Any

from evalsql._commands.catalogue import (
    AREAS,
    AUC_INTERVAL,
    CASES,
    RATE_INTERVALS,
    RATES,
    metrics_in,
    once_each,
    with_ends,
)
from evalsql._commands.measuring import (
    CI,
    METRIC,
    THRESHOLD,
    TOP,
    cuts_of,
    measuring,
    one_cut,
    unused,
)
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Request, command

MAIN_RATES = "top threshold cost precision recall fpr f1 tp fp fn tn accuracy mcc n"


def _picked(first: list[str], metric: list[str], ci: bool) -> list[str]:
    names = metrics_in(metric)
    return once_each(first + (with_ends(names) if ci else names))


@command(
    "scores.csv --label churned --score p --by region",
    [THRESHOLD, CI, METRIC, TOP],
    Look(
        "n auc auc_low auc_high tp fp fn tn precision recall fpr f1 average_precision",
        "auc threshold accuracy average_precision",
    ),
)
def summary(
    options: Options, threshold: list[float], ci: bool, metric: list[str], top: list[Any]
) -> Request:
    """AUC, the confusion counts and every rate, in one result."""
    usual = [*CASES, *AREAS, *(AUC_INTERVAL if ci else []), "threshold", *RATES]
    usual += [*(RATE_INTERVALS if ci else []), "average_precision", "ks", "log_loss", "brier"]
    columns = _picked(["n"], metric, ci) if metric else usual
    cuts = one_cut("summary", options, threshold, top)
    request = measuring("measures", columns, columns, options, cuts)
    return replace(request, remarks=request.remarks + unused(columns, cuts, ci))


@command("scores.csv --threshold 0.3", [THRESHOLD], Look(form="matrix", chart="confusion"))
def confusion(options: Options, threshold: list[float]) -> Request:
    """The confusion matrix at a threshold."""
    cuts = one_cut("confusion", options, threshold, [])
    request = measuring("confusion", ["actual", "predicted", "n"], ["tp"], options, cuts)
    return replace(
        request, is_ordered=True, types={"actual": "text", "predicted": "text", "n": "mass"}
    )


@command(
    "scores.csv --threshold 0.05:0.5:0.05 --metric precision,recall --ci",
    [THRESHOLD, CI, METRIC, TOP],
    Look(MAIN_RATES, "tp accuracy", chart="metrics"),
)
def metrics(
    options: Options, threshold: list[float], ci: bool, metric: list[str], top: list[Any]
) -> Request:
    """Accuracy, precision, recall and their kin, at one or more thresholds."""
    usual = ["threshold", *CASES, *RATES, *(RATE_INTERVALS if ci else [])]
    names = _picked(["threshold", "n"], metric, ci) if metric else usual
    cuts = cuts_of(options, threshold, top)
    request = measuring("measures", (["top"] if top else []) + names, names, options, cuts)
    lacks_reference = "net_benefit" in names and "net_benefit_all" not in names
    at_each = [] if top else [("decisions", "decisions_at_each")]
    return replace(
        request,
        is_ordered=True,
        has_places=True,
        types={**request.types, "top": "text"},
        steps=request.steps + at_each,
        plans=["histogram_cases", "banded_cases", "joined_bands", "searched_bands", *request.plans],
        values={**request.values, "has_cutoffs": True},
        # A decision curve is read against flagging everyone.
        notes=request.notes + (["net_benefit_all"] if lacks_reference else []),
        remarks=request.remarks + unused(names, cuts, ci),
    )


@command("scores.csv --by region -o report.html", [THRESHOLD], gives_rows=False)
def report(options: Options, threshold: list[float]) -> Request:
    """One HTML page with the figures, the curves and a threshold slider."""
    return summary(options, threshold, True, [], [])
