"""What the slider shows at each of its steps, as text for slider.js."""

from typing import Any

from evalsql._report.figures import Groups, Model, Row
from evalsql._report.panels import reach_for
from evalsql._report.wording import cut_text, percent, rate_text, text

RATES = ("precision", "recall", "fpr", "accuracy", "f1", "mcc")
OF_GROUPS = ("recall", "fpr", "precision")
FIGURES = ("threshold", "tp", "fp", "fn", "tn", "flagged", "unflagged", *RATES, "flag_rate")


def of(model: Model, lower_is_positive: bool) -> dict[str, Any]:
    """The slider's data for a model. Groups may have only some steps, which `at` numbers."""
    rows = sorted(model.steps, key=lambda row: row["threshold"])
    if not model.cut:
        # With no single threshold, the slider starts where about as many cases are flagged.
        laxer = sum(row["flagged"] > model.summary["flagged"] for row in rows)
        rows.insert(len(rows) - laxer if lower_is_positive else laxer, model.summary)
    start, steps = rows.index(model.summary), list(map(_step, rows))
    if model.has_scores and model.summary["threshold"] is None:
        steps[start]["text"][0] = cut_text(model)
    groups = model.groups if model.groups and len(model.groups.rates) > 1 else None
    of_groups = [
        {"at": at, **_of_groups(groups, row["threshold"])}
        for at, row in enumerate(rows)
        if groups and row["threshold"] in groups.rates
    ]
    return {"start": start, "steps": steps, "groups": of_groups}


def first_figures(slider: dict[str, Any]) -> dict[str, str]:
    return dict(zip(FIGURES, slider["steps"][slider["start"]]["text"], strict=True))


def fpr_reach(rows: list[Row]) -> float:
    """The end of the FPR bars' scale. With rare positives, 0 to 1 would hide the differences."""
    return reach_for(max([0.001, *(row["fpr"] or 0 for row in rows)]) * 1.1)


def _step(row: Row) -> dict[str, Any]:
    share = "" if row["flag_rate"] is None else percent(row["flag_rate"])
    return {
        "text": [*(text(row, column) for column in FIGURES[:-1]), share],
        "roc": [_rounded(row["fpr"]), _rounded(row["recall"])],
        "pr": [_rounded(row["recall"]), _rounded(row["precision"])],
    }


def _of_groups(groups: Groups, threshold: float) -> dict[str, Any]:
    found = groups.rates[threshold]
    rows = [found.get(each["evalsql_key"], {"fpr": None}) for each in groups.shown.rows]
    columns = [rate + end for rate in OF_GROUPS for end in ("", "_low", "_high")]
    packed = [" ".join(_packed(each.get(column)) for column in columns) for each in rows]
    return {"rows": packed, "reach": fpr_reach(rows)}


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 7)


def _packed(rate: float | None) -> str:
    return "" if rate is None else rate_text(rate)
