"""Reads the requirements of `check`, such as 'auc >= 0.8'."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evalsql._errors import OptionError, shown, suggestion

PATTERN = r"^\s*(\w+)\s*(>=|<=|==?|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*$"


class Requirement(NamedTuple):
    text: str
    metric: str
    comparison: str
    bound: float


def parse(text: str, metrics: Sequence[str]) -> Requirement:
    allowed = f"The metrics are {', '.join(metrics)}."
    match = re.match(PATTERN, str(text))
    if not match:
        raise OptionError(
            f"{shown(text)} is not a requirement. Write a metric, one of >=, >, <=, < and =, "
            f"and a number, in quotes: --require 'auc >= 0.8'. {allowed}"
        )
    metric, comparison, bound = match.groups()
    if metric.lower() not in metrics:
        raise OptionError(f"Unknown metric {shown(metric)}.{suggestion(metric, metrics)} {allowed}")
    return Requirement(text.strip(), metric.lower(), comparison.replace("==", "="), float(bound))
