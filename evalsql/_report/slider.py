"""What the slider shows at each of its steps, as text for slider.js."""

from typing import Any

from evalsql._report.figures import Groups, Model, Row
from evalsql._report.panels import reach_for
from evalsql._report.wording import percent, rate_text, text

RATES = ("precision", "recall", "fpr", "accuracy", "f1", "mcc")
OF_GROUPS = ("recall", "fpr", "precision")
_SHOWN = ("threshold", "tp", "fp", "fn", "tn", "flagged", "unflagged", *RATES)


def of(model: Model) -> dict[str, Any]:
    rows = sorted(model.steps, key=lambda row: row["threshold"]) or [model.summary]
    rates = model.groups.rates if model.groups else {}
    follows = len(rates) > 1
    if follows:
        rows = [row for row in rows if row["threshold"] in rates]
    return {
        "start": rows.index(model.summary),
        "follows": follows,
        "steps": [_step(row, model.groups if follows else None) for row in rows],
    }


def fpr_reach(rows: list[Row]) -> float:
    """Rare positives make for false positive rates that a bar from 0 to 1 could not tell apart."""
    return reach_for(max([0.001, *(row["fpr"] or 0 for row in rows)]) * 1.1)


def _step(row: Row, groups: Groups | None) -> dict[str, Any]:
    share = "" if row["flag_rate"] is None else percent(row["flag_rate"])
    step = {
        "text": {column: text(row, column) for column in _SHOWN} | {"flag_rate": share},
        "roc": [_rounded(row["fpr"]), _rounded(row["recall"])],
        "pr": [_rounded(row["recall"]), _rounded(row["precision"])],
    }
    if groups is None:
        return step
    found = groups.rates[row["threshold"]]
    rows = [found.get(each["evalsql_key"], {"fpr": None}) for each in groups.shown.rows]
    columns = [rate + end for rate in OF_GROUPS for end in ("", "_low", "_high")]
    packed = [" ".join(_packed(each.get(column)) for column in columns) for each in rows]
    return step | {"groups": packed, "reach": fpr_reach(rows)}


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 7)


def _packed(rate: float | None) -> str:
    return "" if rate is None else rate_text(rate)
