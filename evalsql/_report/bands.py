"""One scan shrinks a model's rows to narrow bands of scores. Its curves all come from those."""

import math
from dataclasses import replace
from itertools import pairwise

from evalsql._commands.option_rules import shared_options
from evalsql._commands.options import Options
from evalsql._commands.request import Output, Pipeline, Request
from evalsql._report import histogram, thresholds
from evalsql._report.figures import Histogram, Model
from evalsql._report.runner import Runner, rows_of, run_review
from evalsql._run.answer import Answer
from evalsql._run.job import request_for

SLIDER_STEPS = 200
AT_A_STEP = [
    *("tp", "fp", "fn", "tn", "precision", "recall", "fpr", "accuracy", "f1", "mcc", "flag_rate")
]
FLAGGED = "tp + fp AS flagged, fn + tn AS unflagged"
_EVEN_STEPS = 2_000
_MOST_BINS = 10
_CASES_IN_A_BIN = 25


def add_curves(runner: Runner, options: Options, model: Model, is_drawn: bool) -> None:
    profile = runner.evaluation.profile
    ends = profile.finite_range(options.scores[0])
    is_proper = not profile.improper_score(options)
    title = "the bands of scores"
    answer = runner.answer(title, _request(options, ends, is_proper), options)
    local = shared_options(
        {
            "score": ["score", "mean_score"],
            "count": "count",
            "weight": "weight" if options.is_weighted else None,
            "lower_is_positive": options.lower_is_positive,
            "level": options.level,
        }
    )
    with runner.over(answer, "score_bands", "SELECT * FROM result", local) as on_bands:
        by_start = replace(local, scores=["score"])
        if is_drawn:
            _add_steps(on_bands, by_start, model, answer)
            model.histogram = _histogram(on_bands, by_start, model, ends)
        if is_proper and not options.lower_is_positive:
            # The bands merge clusters and strata, so with those the source is read again.
            rereads = options.cluster or options.strata
            on, own = (runner, options) if rereads else (on_bands, local)
            own = own if rereads else replace(own, scores=["mean_score"])
            binned = on.answer("calibration", _calibration(answer, own, model), own)
            model.calibration = rows_of(binned.relation)


def _calibration(bands: Answer, options: Options, model: Model) -> Request:
    """The `calibration` request, with bin edges that are chosen from the bands."""
    mass = "count * weight" if "weight" in bands.relation.columns else "count"
    columns = {"score": "score", "mean_score": "mean_score", "cases": "count", "mass": mass}
    bins = min(_MOST_BINS, max(2, model.summary["n"] // _CASES_IN_A_BIN))
    starts = run_review(
        bands, "calibration_edges", "narrow_scores", columns, bins=str(bins), weighted=True
    )
    # The outer edges lie beyond every probability.
    edges = [-1.0, *sorted(edge for (edge,) in starts.fetchall())[1:], 2.0]
    request = request_for("calibration", options, bins=len(edges) - 1, quantile=True, ci=True)
    stand_ins = request.pipeline.stand_ins
    stand_ins[stand_ins.index(("decisions", "quantile_bins"))] = ("decisions", "given_bins")
    request.pipeline.tables["bin_edges"] = [
        {"bin_number": number, "first_score": first, "next_score": following}
        for number, (first, following) in enumerate(pairwise(edges), 1)
    ]
    return request


def _request(options: Options, ends: tuple[float, float], is_proper: bool) -> Request:
    lowest, highest = sorted(0.0 - end if options.lower_is_positive else end for end in ends)
    parts = [0, 1] if options.is_weighted else [0]
    pipeline = Pipeline(
        "score_bands",
        plans=["counted_cases"],
        values={
            "lowest": lowest,
            "highest": highest,
            "half_step": (highest / 2 - lowest / 2) / _EVEN_STEPS or 1.0,
            "of_probabilities": is_proper,
        },
        tables={
            "band_parts": [{"band_label": y, "is_heavy": part} for y in (0, 1) for part in parts]
        },
        guarded_at="nowhere",
    )
    columns = [
        "label",
        "score",
        "last_score",
        "mean_score",
        *(["weight"] if options.is_weighted else []),
        "count",
    ]
    return Request(pipeline, Output(columns, types={"label": "whole", "count": "whole"}))


def _add_steps(runner: Runner, options: Options, model: Model, bands: Answer) -> None:
    roc = runner.run("the ROC curve", "roc", options, max_points=SLIDER_STEPS + 1)
    model.roc = rows_of(roc.relation)
    ends = bands.relation.project("score, last_score").distinct().fetchall()
    ends.sort(reverse=not options.lower_is_positive)
    following = {band[0]: laxer[1] for band, laxer in pairwise(ends)}
    starts = [row["threshold"] for row in model.roc[1:]]
    scores = [thresholds.shortened(each, following.get(each), options) for each in starts]
    title = "the slider, precision and recall, and gains"
    steps = runner.run(title, "metrics", options, threshold=scores, metric=AT_A_STEP)
    rows = rows_of(steps.relation.project(f"*, {FLAGGED}"))
    # The starting threshold may cut through a band, so its figures are the headline's.
    rows += [model.summary] if model.cut else []
    by_threshold = {row["threshold"]: row for row in rows}
    strictest_first = sorted(by_threshold, reverse=not options.lower_is_positive)
    model.steps = [by_threshold[each] for each in strictest_first]


def _histogram(
    runner: Runner, options: Options, model: Model, ends: tuple[float, float]
) -> Histogram | None:
    if not 0 < ends[1] - ends[0] < math.inf:
        return None
    bars = histogram.bars_for(model.roc, *ends)
    edges = bars.edges if options.lower_is_positive else bars.edges[::-1]
    # The last bar takes all that is left.
    cuts = [*edges[1:-1], math.inf if options.lower_is_positive else -math.inf]
    answer = runner.run("scores by class", "metrics", options, threshold=cuts, metric="recall,fpr")
    rows = rows_of(answer.relation)
    # Between neighbouring doubles there is no room for bars.
    return bars._replace(rows=rows, edges=edges) if len(rows) == len(cuts) else None
