"""A single row as a card: a line for each figure, with its interval and meaning."""

from collections.abc import Mapping
from typing import Any

from rich.cells import cell_len

from evalsql._metrics import OF_TWO_CLASSES, OVER_CLASSES, OVER_TAGS
from evalsql._output.terminal.fitting import interval_ends
from evalsql._output.terminal.layout import aligned, heading
from evalsql._output.view import View

_MEANINGS = {name: metric.meaning for name, metric in OF_TWO_CLASSES.items()} | {
    "partial_auc": "standardised, up to --max-fpr",
    "auc_diff": "a minus b",
    "accuracy_diff": "a minus b",
    "only_a": "cases that only a gets right",
    "only_b": "cases that only b gets right",
    "p_value": "DeLong's paired test, two-sided",
}
_OF_CLASSES = {name: metric.meaning for name, metric in OVER_CLASSES.items() if metric.meaning}
_OF_TAGS = {name: metric.meaning for name, metric in OVER_TAGS.items() if metric.meaning}
_OF_DECISIONS = {"p_value": "McNemar's test, two-sided"}
_OF_A_PAIR = {"diff": "a minus b", "p_value": "paired test, two-sided"}
_OF_MONITORING = {
    "groups": "in which the metric is defined",
    "groups_undefined": "in which it is not, or that are too small",
    "weighted_mean": "each group by its number of cases",
    "sd": "sample standard deviation",
    "range": "highest minus lowest",
    "diff": "value minus baseline_value",
    "psi": "population stability index",
    "missing_rate": "share of rows with no score",
}
_OF_BINS = {"auc_error": "the exact AUC is within this"}


def render(view: View, row: Mapping[str, Any], width: int) -> str:
    chosen = view.chosen_metrics
    paragraphs = [*(chosen[:1] or view.display.paragraphs.split()), "passed"]
    meanings = _MEANINGS | (_OF_DECISIONS if "only_a" in view.figures else {})
    meanings |= _OF_A_PAIR if "value_a" in view.figures else {}
    meanings |= {} if chosen else _OF_BINS
    if view.classes or "macro_f1" in view.figures:
        meanings |= _OF_CLASSES
    else:
        meanings |= {name: text for name, text in _OF_CLASSES.items() if name not in OF_TWO_CLASSES}
    meanings |= {"n": "labelled cases, which stand for all"} if view.is_sampled else {}
    if "exact_match" in view.display.paragraphs:
        meanings |= _OF_TAGS
    if "groups" in view.figures:
        meanings = _OF_MONITORING | {"ratio": "lowest over highest"}
    elif "baseline_n" in view.figures:
        meanings = _OF_MONITORING | {
            "ratio": "value over baseline_value",
            "ks": "largest distance from the baseline's distribution",
        }
    intervals = {name: interval_ends(name, view.figures) for name in view.figures}
    entries: list[tuple[str, str, str, str]] = []
    for name, ends in intervals.items():
        if name in paragraphs:
            entries.append(("", "", "", ""))
        if any(name in each for each in intervals.values()):
            continue
        interval = ", ".join(view.text(end, row[end]) for end in ends)
        entries.append(
            (name, view.text(name, row[name]), interval and f"[{interval}]", meanings.get(name, ""))
        )
    columns = [column for column in zip(*entries, strict=True) if any(column)]
    to_right = [position == 1 for position in range(len(columns))]
    lines = aligned(columns, to_right)
    if any(meaning for *_, meaning in entries):
        bare = aligned(columns[:-1], to_right[:-1])
        lines = [a if cell_len(a) <= width else b for a, b in zip(lines, bare, strict=True)]
    return "\n".join(heading(view, row) + lines)
