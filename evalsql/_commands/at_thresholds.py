"""The commands that judge a model at given thresholds."""

from dataclasses import replace

from evalsql._commands.catalogue import (
    AREAS,
    AUC_INTERVAL,
    CASES,
    RATE_INTERVALS,
    RATES,
    measuring,
)
from evalsql._commands.option import Option
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Request, command
from evalsql._errors import OptionError

DEFAULT_THRESHOLD = 0.5
MAX_THRESHOLDS = 2_000

# A list for every command, so that a second threshold is refused and not silently preferred.
THRESHOLD = Option("threshold", "number", "Flag score >= T. Default: 0.5.", "T", repeats=True)
CI = Option("ci", "switch", "Add confidence intervals.", default=False)
MAIN_RATES = "threshold cost precision recall fpr f1 tp fp fn tn accuracy mcc n"


def one_threshold(name: str, options: Options, given: list[float]) -> list[float]:
    if len(given) > 1:
        raise OptionError(f"{name} takes one --threshold. For several, use metrics.")
    return _strictest_first(options, given)


def _strictest_first(options: Options, given: list[float]) -> list[float]:
    if given and not options.scores:
        raise OptionError("--threshold is for --score. With --prediction the classes are given.")
    if len(given) > MAX_THRESHOLDS:
        raise OptionError(f"metrics takes at most {MAX_THRESHOLDS:,} thresholds. For all, use roc.")
    return sorted(set(given), reverse=not options.lower_is_positive)


def _at_each(request: Request) -> Request:
    return replace(
        request,
        is_ordered=True,
        steps=[*request.steps, ("decisions", "decisions_at_each")],
        plans=["histogram_cases", "banded_cases", "joined_bands", "searched_bands", *request.plans],
        values={**request.values, "each_threshold": True},
    )


@command(
    "scores.csv --label churned --score p --by region",
    [THRESHOLD, CI],
    Look(
        "n auc auc_low auc_high tp fp fn tn precision recall fpr f1 average_precision",
        "auc threshold accuracy average_precision",
    ),
)
def summary(options: Options, threshold: list[float], ci: bool) -> Request:
    """AUC, the confusion counts and every rate, in one result."""
    columns = [*CASES, *AREAS, *(AUC_INTERVAL if ci else []), "threshold", *RATES]
    columns += [*(RATE_INTERVALS if ci else []), "average_precision", "ks", "log_loss", "brier"]
    return measuring("measures", columns, columns, one_threshold("summary", options, threshold))


@command("scores.csv --threshold 0.3", [THRESHOLD], Look(form="matrix", chart="confusion"))
def confusion(options: Options, threshold: list[float]) -> Request:
    """The confusion matrix at a threshold."""
    thresholds = one_threshold("confusion", options, threshold)
    request = measuring("confusion", ["actual", "predicted", "n"], ["tp"], thresholds)
    return replace(
        request, is_ordered=True, types={"actual": "text", "predicted": "text", "n": "mass"}
    )


@command(
    "scores.csv --threshold 0.3 --threshold 0.5 --ci",
    [THRESHOLD, CI],
    Look(MAIN_RATES, "tp accuracy"),
)
def metrics(options: Options, threshold: list[float], ci: bool) -> Request:
    """Accuracy, precision, recall and their kin, at one or more thresholds."""
    columns = ["threshold", *CASES, *RATES, *(RATE_INTERVALS if ci else [])]
    return _at_each(measuring("measures", columns, columns, _strictest_first(options, threshold)))


@command("scores.csv --by region -o report.html", [THRESHOLD], gives_rows=False)
def report(options: Options, threshold: list[float]) -> Request:
    """One HTML page with the figures, the curves and a threshold slider."""
    return summary(options, threshold, True)
