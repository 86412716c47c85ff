"""A command's whole result: its groups, its models, and the rows of each."""

from datetime import timedelta

import numpy as np

from tests.reference import binned, comparisons, decisions, named, ranking
from tests.reference.classes import OF_CLASS_GROUP, class_group_of, is_multiclass
from tests.reference.group import group_of, listed

OF_GROUP = {
    "summary": named.summary_rows,
    "confusion": decisions.confusion_rows,
    "metrics": named.metrics_rows,
    "auc": ranking.auc_rows,
    "roc": ranking.roc_rows,
    "pr": ranking.pr_rows,
    "threshold": decisions.threshold_rows,
    "compare": comparisons.compare_rows,
    "calibration": binned.calibration_rows,
    "lift": binned.lift_rows,
    "check": named.check_rows,
}
"""For each command, its rows from one Group and its own arguments."""

FILTERS = {
    "rating <> 2 OR segment = 'a%'": lambda row: row["rating"] != 2 or row["segment"] == "a%"
}


PERIOD_STARTS = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "quarter": lambda day: day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


def _plain(value):
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


def expected_rows(table, command, arguments, options):
    """A command's whole result, for a table that is a list of dicts."""
    if "where" in options:
        table = list(filter(FILTERS[options["where"]], table))
    groups = {}
    for row in table:
        key = [(name, row[name]) for name in listed(options.get("by"))]
        if "time" in options:
            key.append(("period", PERIOD_STARTS[options["every"]](row[options["time"]].date())))
        groups.setdefault(tuple(key), []).append(row)
    models = listed(options.get("score")) + listed(options.get("prediction")) or ["score"]
    if command == "compare":
        runs = [(models[0], each, {"model_a": models[0], "model_b": each}) for each in models[1:]]
    else:
        runs = [(each, None, {"model": each} if len(models) > 1 else {}) for each in models]
    read, rows_of = (
        (class_group_of, OF_CLASS_GROUP) if is_multiclass(options) else (group_of, OF_GROUP)
    )
    return [
        {name: _plain(value) for name, value in (dict(key) | names | found).items()}
        for key in sorted(groups, key=lambda key: [(value is None, value) for _, value in key])
        for model, rival, names in runs
        for found in rows_of[command](read(table, groups[key], model, rival, options), **arguments)
    ]
