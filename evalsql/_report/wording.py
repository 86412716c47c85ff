"""How figures and their names read on the page."""

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal

from evalsql._output.view import figure_text, key_text, visible
from evalsql._report.figures import Model, Row

UNDEFINED = "\N{EN DASH}"
NAMES = {
    "n": "Cases",
    "support": "Cases",
    "positives": "Positives",
    "auc": "AUC",
    "precision": "Precision",
    "recall": "Recall",
    "fpr": "False positive rate",
    "accuracy": "Accuracy",
    "f1": "F1",
    "mcc": "MCC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "micro_f1": "Micro F1",
    "micro_precision": "Micro precision",
    "micro_recall": "Micro recall",
    "exact_match": "Exact match",
    "hamming_loss": "Hamming loss",
    "macro_auc": "Macro AUC",
    "log_loss": "Log loss",
    "psi": "PSI",
    "ks": "KS",
    "z": "z",
    "p_value": "p-value",
}
_MOST_NAMED = 5
_DIFF_ENDS = ("diff_low", "diff_high")
_MASSES = (
    "tp",
    "fp",
    "fn",
    "tn",
    "positives",
    "negatives",
    "support",
    "flagged",
    "unflagged",
    "n",
    "n_predicted",
)


def text(row: Row, column: str) -> str:
    value = row.get(column)
    if value is None:
        return UNDEFINED
    if column in _MASSES and (value >= 100 or value == int(value)):
        return f"{value:,.0f}" if value < 1e15 else f"{value:.3g}"
    if column in _MASSES:
        return f"{value:.3g}"
    if column == "p_value" and value < 0.001:
        return "< 0.001"
    if "diff" in column and max(abs(row.get(end) or 0) for end in _DIFF_ENDS) >= 0.01:
        # Digits beyond those of the interval's far end say nothing.
        return f"{value:z.3f}"
    if column == "threshold" and 1e-12 <= abs(value) < 1e15:
        return f"{Decimal(repr(value)).normalize():f}"
    if column in ("threshold", "p_value") or not 1e-5 <= abs(value) <= 1:
        return figure_text(column, value, brief=True)
    return rate_text(value)


def rate_text(rate: float) -> str:
    """A rate with three decimals, or up to five if it is small."""
    size = abs(rate) or 1
    return f"{rate:.3f}" if size >= 0.01 else f"{rate:.4f}" if size >= 0.001 else f"{rate:.5f}"


def interval(row: Row, stem: str) -> str:
    if row.get(f"{stem}_low") is None:
        return ""
    return f"{text(row, f'{stem}_low')} to {text(row, f'{stem}_high')}"


def percent(share: float) -> str:
    """A share as a percentage, with enough decimals not to round to 0% or 100%."""
    digits = next((d for d in range(1, 9) if 0 < round(100 * share, d) < 100), 0)
    return f"{100 * share:.{digits}f}%"


def group_name(parts: Mapping[str, object]) -> str:
    return ", ".join(f"{visible(name)} = {key_text(value)}" for name, value in parts.items())


def signed(row: Row, column: str) -> str:
    """A difference as text, with a + if it is positive and does not read as 0."""
    shown = text(row, column)
    return "+" * ((row[column] or 0) > 0 and shown.strip("0.") != "") + shown


def with_interval(row: Row, column: str) -> str:
    ends = interval(row, column)
    return text(row, column) + (f" ({ends})" if ends else "")


def p_text(row: Row) -> str:
    return f"p {'' if row['p_value'] < 0.001 else '= '}{text(row, 'p_value')}"


def in_a_sentence(metric: str) -> str:
    name = NAMES[metric]
    is_proper = name.isupper() or metric in ("brier", "hamming_loss")
    return name if is_proper else name[0].lower() + name[1:]


def capitalized(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def period_text(period: date | None) -> str:
    return f"{period:%Y-%m-%d %H:%M}" if isinstance(period, datetime) else key_text(period)


def periods_text(periods: list[date], every: str | None) -> str:
    """The periods in words, such as "the weeks of A and B"."""
    ordered = list(map(period_text, sorted(periods)))
    if len(ordered) > _MOST_NAMED:
        return f"{len(ordered):,} {every}s from {ordered[0]} to {ordered[-1]}"
    return f"the {every}{'s' * (len(ordered) > 1)} of {joined(ordered)}"


def cut_text(model: Model) -> str:
    threshold = model.summary.get("threshold") if model.threshold is None else model.threshold
    if threshold is None:
        return f"each {'group' if model.has_scores else 'tag'}'s own threshold"
    whose = "Youden's" if model.is_youden else "the"
    return f"{whose} threshold {text({'threshold': threshold}, 'threshold')}"
