"""What follows from flagging cases: at a threshold, from the top, or by a rule."""

import numpy as np

from tests.reference.group import exact, over
from tests.reference.intervals import one_more, rate_interval
from tests.reference.textbook import merit_of

CELLS = ("tp", "fp", "fn", "tn")
# The cells that are a rate's hits, and those that are its misses.
SHARES = {
    "accuracy": ("tp tn", "fp fn"),
    "precision": ("tp", "fp"),
    "recall": ("tp", "fn"),
    "specificity": ("tn", "fp"),
    "npv": ("tn", "fn"),
    "error_rate": ("fp fn", "tp tn"),
    "fpr": ("fp", "tn"),
    "fnr": ("fn", "tp"),
    "prevalence": ("tp fn", "fp tn"),
    "flag_rate": ("tp fp", "fn tn"),
}
DEFAULT_RATES = [
    *("accuracy", "error_rate", "precision", "recall", "specificity", "fpr", "fnr", "npv"),
    *("f1", "balanced_accuracy", "mcc", "kappa"),
]


def rates(matrix):
    tp, fp, fn, tn = (float(matrix[name]) for name in CELLS)
    total, t = tp + fp + fn + tn, matrix["threshold"]

    def mass(cells):
        return float(sum(matrix[name] for name in cells.split()))

    found = {name: over(mass(a), mass(a) + mass(b)) for name, (a, b) in SHARES.items()}
    chance = over((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp), total**2)
    odds = t / (1 - t) if 0 <= t < 1 else np.nan
    return found | {
        "f1": over(tp, tp + (fp + fn) / 2),
        "balanced_accuracy": (found["recall"] + found["specificity"]) / 2,
        "mcc": over(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5),
        "kappa": over(found["accuracy"] - chance, 1 - chance),
        "lr_positive": over(found["recall"], found["fpr"]),
        "lr_negative": over(found["fnr"], found["specificity"]),
        "net_benefit": over(tp - fp * odds, total),
        "net_benefit_all": over(tp + fn - (fp + tn) * odds, total),
    }


def rate_intervals(group, cutoff):
    cases = group.cases
    flagged, actual = cases.score >= cutoff, cases.label == 1
    cell = np.select([flagged & actual, flagged, actual], ["tp", "fp", "fn"], "tn")
    labels = dict(zip(CELLS, (1, 0, 1, 0), strict=True))
    more = {name: one_more(cases, label, cases[cell == name]) for name, label in labels.items()}
    found = {}
    for name, (hits, misses) in SHARES.items():
        under = np.isin(cell, f"{hits} {misses}".split())
        added = [max(more[each] for each in side.split()) for side in (hits, misses)]
        if name == "prevalence":
            added = [one_more(cases, label, cases[cases.label == label]) for label in (1, 0)]
        ends = rate_interval(cases[under], np.isin(cell[under], hits.split()), group.z, *added)
        found[f"{name}_low"], found[f"{name}_high"] = ends
    return found


def top_matrix(group, top):
    """Walk down the scores until the amount is spent."""
    cases, text = group.cases, str(top)
    held = {(score, label): 0 for score in group.cutoffs for label in (1, 0)}
    for score, label, size, weight in zip(
        cases.score, cases.label, cases["size"], cases.weight, strict=True
    ):
        held[score, label] += size * exact(weight)
    left = sum(held.values()) * exact(text[:-1]) / 100 if text.endswith("%") else exact(text)
    cells, lowest = dict.fromkeys(CELLS, 0), np.nan
    for score in group.cutoffs:
        pos, neg = held[score, 1], held[score, 0]
        share = min(1, left / (pos + neg))
        left -= share * (pos + neg)
        lowest = score if share else lowest
        for name, part in zip(
            CELLS, (share * pos, share * neg, (1 - share) * pos, (1 - share) * neg), strict=True
        ):
            cells[name] += part
    return {"threshold": group.sign * lowest} | {name: float(cells[name]) for name in CELLS}


def thresholds_of(threshold):
    if not (isinstance(threshold, str) and ":" in threshold):
        return np.atleast_1d(threshold).astype(float)
    first, last, step = map(exact, threshold.split(":"))
    return np.array([float(first + at * step) for at in range((last - first) // step + 1)])


def confusion_rows(group, threshold=0.5):
    found = group.matrix(group.sign * threshold if group.gives_scores else 1)
    cells = {"tp": (1, 1), "fn": (1, 0), "fp": (0, 1), "tn": (0, 0)}
    words = ["negative", "positive"]
    return [
        {"actual": words[actual], "predicted": words[predicted], "n": found[cell]}
        for cell, (actual, predicted) in cells.items()
    ]


def threshold_rows(group, **rule):
    def merit(cutoff):
        matrix = group.matrix(cutoff)
        return merit_of(rule, *(exact(matrix[name]) for name in CELLS))

    matrix = group.matrix(max([np.nan, *group.cutoffs], key=merit))
    every = rates(matrix)
    found = group.counts | matrix | {name: every[name] for name in DEFAULT_RATES}
    if "cost_fp" in rule:
        found["cost"] = float(rule["cost_fp"] * found["fp"] + rule["cost_fn"] * found["fn"])
    return [found]
