"""How a set of metrics is asked for: where the scores are cut, and which steps that takes."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from evalsql._commands.catalogue import (
    AREAS,
    AUC_INTERVAL,
    CASES,
    COLUMNS,
    is_interval,
    metric_named,
    once_each,
)
from evalsql._commands.class_catalogue import OVER_CLASSES, ClassMetric, class_metric
from evalsql._commands.option import MAX_THRESHOLDS, Option
from evalsql._commands.options import Options
from evalsql._commands.record import Request, with_last_notes
from evalsql._errors import OptionError, shown

DEFAULT_THRESHOLD = 0.5
CLEARLY_UNDER_CHANCE = 0.45

# Lists for every command, so that a second value is refused and not silently preferred.
THRESHOLD = Option(
    "threshold", "numbers", "Flag score >= T. Default: 0.5 for probabilities.", "T", repeats=True
)
TOP = Option(
    "top",
    "label",
    "Flag the N highest scores, or a share such as 1%.",
    "N",
    repeats=True,
    edition=2,
)
METRIC = Option("metric", "text", "Metrics by name, with commas.", "NAME", repeats=True, edition=2)
CI = Option("ci", "switch", "Add confidence intervals.", default=False)

FOR_CURVES = [
    "joined_segments",
    "ranged_counts",
    "streamed_counts",
    "counted_cases",
    "counted_scores",
]
"""The plans for whatever reads `running_counts`."""
_FOR_AREAS = ["midrank_sums", "streamed_area", "stored_ranks", "ranked_cases", "ranked_segments"]

_NOTES = {"calibration_slope": "slope_unfit", "calibration_intercept": "intercept_unfit"}


@dataclass(frozen=True)
class Cuts:
    """Where the scores are cut. With neither, that is at the default threshold."""

    thresholds: list[float] = field(default_factory=list)
    """Strictest first."""
    tops: list[dict[str, Any]] = field(default_factory=list)
    """The rows of the table `tops`."""


def cuts_of(options: Options, threshold: list[float], top: list[Any]) -> Cuts:
    if options.multiclass and (threshold or top):
        raise OptionError(
            "--threshold and --top are for two classes. Of several, the highest score wins."
        )
    if threshold and top:
        raise OptionError("--top stands in for --threshold. Give one of them.")
    if (threshold and not options.scores) or (top and options.predictions):
        flag = "--top" if top else "--threshold"
        raise OptionError(f"{flag} is for --score. With --prediction the classes are given.")
    if len(threshold + top) > MAX_THRESHOLDS:
        raise OptionError(f"metrics takes at most {MAX_THRESHOLDS:,} thresholds. For all, use roc.")
    typed = [str(each).strip() for each in top]
    tops = [_top(at, text, options) for at, text in enumerate(typed) if text not in typed[:at]]
    return Cuts(sorted(set(threshold), reverse=not options.lower_is_positive), tops)


def one_cut(name: str, options: Options, threshold: list[float], top: list[Any]) -> Cuts:
    if len(threshold) > 1 or len(top) > 1:
        flag = "--top" if top else "--threshold"
        raise OptionError(f"{name} takes one {flag}. For several, use metrics.")
    return cuts_of(options, threshold, top)


def _top(at: int, typed: str, options: Options) -> dict[str, Any]:
    match = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*(%?)", typed.lower())
    size, is_share = (float(match[1]), match[2] == "%") if match else (0.0, False)
    # 0.1 is far likelier to mean a share than a tenth of a case.
    is_part = not (is_share or size.is_integer() or options.weight)
    if size == 0 or is_part or (is_share and size > 100):
        raise OptionError(
            f"--top takes a number of cases or a share, such as 100 or 1%, not {shown(typed)}."
        )
    return {
        "evalsql_place": at + 1,
        "top_typed": typed,
        "top_size": 0.0 if is_share else size,
        "top_percent": size if is_share else 0.0,
    }


def measuring(
    template: str, columns: list[str], metrics: list[str], options: Options, cuts: Cuts
) -> Request:
    """A request for a template that reads these metrics from `measures`."""
    if options.multiclass:
        return measuring_classes(template, columns, metrics, options, OVER_CLASSES)
    return measuring_two(template, columns, metrics, options, cuts)


def measuring_two(
    template: str, columns: list[str], metrics: list[str], options: Options, cuts: Cuts
) -> Request:
    """Of two classes or, under --multiclass, of each against the rest."""
    needs = [metric_named(name).needs for name in metrics]
    intervals = [name for name in metrics if is_interval(name)]
    if cuts.tops and any(COLUMNS[name].needs == "matrix" for name in intervals):
        raise OptionError("Rates under --top have no intervals. For those, give --threshold.")
    ranks = "ranks" in needs or len(cuts.tops) > 0
    facts = {
        "counts_only": all(need in ("cases", "matrix") for need in needs),
        "area_only": all(name in CASES + AREAS for name in metrics),
        "placements_only": all(name in CASES + AREAS + AUC_INTERVAL for name in metrics),
        "fitted": "fit" in needs,
    }
    is_defaulted = "matrix" in needs and len(options.scores) > 0
    is_defaulted = is_defaulted and not (cuts.tops or cuts.thresholds)
    doubts = ["default_threshold"] if is_defaulted else []
    steps = [] if ranks else [("segments", "unranked")]
    steps += [("sums", "defaulted_sums")] if is_defaulted else []
    steps += [("fits", "newton_fits")] if "fit" in needs else []
    steps += [("decisions", "decisions_at_top")] if cuts.tops else []
    ranking = ["ranked_standings"] if cuts.tops else _FOR_AREAS
    request = Request(
        template,
        columns,
        types={name: "double" for name in ("tp", "fp", "fn", "tn") if cuts.tops},
        measured=metrics,
        steps=steps,
        plans=["joined_fits"] + (ranking + FOR_CURVES if ranks else ["counted_cases"]),
        facts=[fact for fact, holds in facts.items() if holds],
        values={"has_cutoffs": len(cuts.tops) > 0, "has_auc": "ranks" in needs},
        tables={"tops": cuts.tops} if cuts.tops else {},
        thresholds=cuts.thresholds,
        ranks_only=ranks and facts["placements_only"],
        doubts=doubts + (["auc"] if "auc" in columns else []),
        notes=[note for name, note in _NOTES.items() if name in metrics],
        remarks=_remarks(metrics, options),
    )
    if not (options.multiclass or "auc" in columns):
        request = with_last_notes(request, ["evalsql_lead"])
    return with_intervals(request, options) if intervals else request


def measuring_classes(
    template: str,
    columns: list[str],
    metrics: list[str],
    options: Options,
    known: dict[str, ClassMetric],
) -> Request:
    """Over all classes, or for each, as the metrics that are `known` say."""
    found = {name: class_metric(name, known, options) for name in metrics}
    shown_slot = "overall" if "accuracy" in known else "decided"
    slots = once_each(
        [shown_slot, *[slot for each in found.values() for slot in each.slots.split()]]
    )
    ranks = any(each.is_ranked for each in found.values())
    only_areas = all(name.endswith("auc") or name in CASES for name in metrics)
    # Where no row is left out, that spares a scan for the missing scores.
    hides = template == "measures" and "n" in columns and "n_excluded" not in columns
    a_class = "whole" if options.numbers_classes else "text"
    counted = once_each([each.notes for each in found.values() if each.notes])
    request = Request(
        template,
        columns,
        types={"support": "mass", "an_unpredicted": a_class, "an_unlabelled": a_class},
        sources={name: each.source for name, each in found.items() if each.source},
        measured=metrics,
        slots=slots,
        steps=[("measures", "class_measures")] + ([] if ranks else [("segments", "unranked")]),
        plans=_FOR_AREAS + FOR_CURVES if ranks else [],
        facts=["area_only"] if only_areas and slots == ["overall", "ranked"] else [],
        values={"per_class": shown_slot == "decided"},
        ranks_only=True,
        notes=counted + ["an_" + each for each in counted] + (["n_excluded"] if hides else []),
    )
    return with_intervals(request, options) if any(is_interval(n) for n in metrics) else request


def with_intervals(request: Request, options: Options) -> Request:
    """Under weights or clusters, the cases stay apart until each cluster's sums are taken."""
    request = replace(request, steps=[*request.steps, ("measures", "intervals")])
    if options.weight is None and options.cluster is None:
        return request
    apart = [("score_counts", "unranked"), ("pair_counts", "unranked")]
    return replace(
        request,
        by_cluster=True,
        steps=[*request.steps, *apart, ("segments", "case_segments"), ("sums", "sums_by_cluster")],
    )


def _remarks(metrics: list[str], options: Options) -> list[str]:
    is_tested = any(name.startswith("spiegelhalter") for name in metrics)
    if is_tested and (options.weight or options.cluster):
        return ["Spiegelhalter's test is NULL under --weight and --cluster."]
    return []


def unused(metrics: list[str], cuts: Cuts, ci: bool) -> list[str]:
    """Warnings of the options that change none of these metrics."""
    is_cut = "matrix" in [COLUMNS[name].needs for name in metrics if name in COLUMNS]
    idle = {
        "--threshold": cuts.thresholds and not is_cut,
        "--top": cuts.tops and not is_cut,
        "--ci": ci and not any(is_interval(name) for name in metrics),
    }
    return [f"{flag} changes none of these metrics." for flag, holds in idle.items() if holds]
