"""The gate."""

from dataclasses import replace
from typing import Any

from evalsql._commands.gate import MAX_REQUIREMENTS, on_evidence, requirements_in
from evalsql._commands.measuring import THRESHOLD, TOP, measuring, one_cut, unused
from evalsql._commands.option import Option
from evalsql._commands.options import Options
from evalsql._commands.record import Look, Question, Request, command
from evalsql._errors import OptionError
from evalsql._metrics import METRICS

_REQUIRE = Option("require", "text", "Such as 'auc >= 0.8'.", "RULE", repeats=True)


@command(
    "scores.csv --require 'auc >= 0.8' --by region",
    [_REQUIRE, THRESHOLD, TOP],
    Look(kept="requirement value"),
    answers=Question.RELEASE,
)
def check(options: Options, require: list[str], threshold: list[float], top: list[Any]) -> Request:
    """A gate: exit 1 unless every group meets every requirement."""
    if not 1 <= len(require) <= MAX_REQUIREMENTS:
        raise OptionError(
            f"check takes 1 to {MAX_REQUIREMENTS} requirements, such as --require 'auc >= 0.8'."
        )
    requirements = requirements_in(require, list(METRICS))
    metrics = [each.subject for each in requirements]
    rows = [
        {
            "metric_number": at + 1,
            "requirement": each.written,
            "comparison": each.comparison,
            "bound": each.bound,
        }
        for at, each in enumerate(requirements)
    ]
    cuts = one_cut("check", options, threshold, top)
    request = measuring("check", ["requirement", "value", "passed"], metrics, options, cuts)
    checking = replace(
        request,
        is_ordered=True,
        types={**request.types, "requirement": "text", "passed": "boolean"},
        tables={**request.tables, "requirements": rows},
        sources={**request.sources, "passed": "is_met"},
        listed=metrics,
        remarks=request.remarks + unused(metrics, cuts, False),
    )
    return on_evidence(checking, options, requirements)
