"""One small synthetic table with everything that engines disagree on."""

from datetime import datetime, timedelta, timezone
from decimal import Decimal

import numpy as np

ODD_NAME = 'it\'s "odd" `x` 100% :a; --\\'
ODD_YES = "y'e\"s\\ %s :a; --"

# The name of each column, and its kind in servers.TYPES.
COLUMNS = {
    "id": "int",
    "other_id": "int",
    "label": "int",
    "sure": "double",
    "flag": "bool",
    "outcome": "text",
    "odd_label": "text",
    "grade": "text",
    "predicted": "int",
    "score": "double",
    "rival": "double",
    "extreme": "double",
    "tiny": "double",
    "single": "real",
    "money": "decimal",
    "rating": "int",
    "weight": "double",
    "cases": "bigint",
    "many": "bigint",
    "segment": "text",
    "customer": "text",
    "order": "int",
    "Größe Mix": "text",
    ODD_NAME: "double",
    "day": "date",
    "moment": "timestamp",
    "instant": "instant",
}


def table():
    random = np.random.default_rng(7)
    segments = ["a"] * 22 + ["A"] * 14 + ["Köln"] * 12 + [None] * 12
    segments += ["positives"] * 3 + ["left out"] * 2
    found = []
    for at, segment in enumerate(segments):
        label = 1 if segment == "positives" else int(random.random() < 0.45)
        logit = random.normal() + 1.3 * label - 0.5
        exact = float(1 / (1 + np.exp(-logit)))
        score = round(exact, 1 if at % 2 else 17)
        # From Friday 20 December 2024, through two year ends' worth of weeks and a quarter's end.
        moment = datetime(2024, 12, 20, 23, 30) + timedelta(days=at % 19 + 90 * (at % 7 == 0))
        unlabelled = segment == "left out" or at == 5
        found.append(
            {
                "id": at,
                "other_id": None if at == 3 else at * 7 % 80,
                "sure": round(max(exact, 1 - exact), 2),
                "label": None if unlabelled else label,
                "flag": None if unlabelled else bool(label),
                "outcome": "NA" if unlabelled else [["no", "No "], ["yes", "YES"]][label][at % 2],
                "odd_label": ODD_YES if label else "no\\",
                "grade": "gold" if label else ["silver", "bronze"][at % 2],
                "predicted": None if at == 11 else int(exact > 0.5),
                "score": None if at == 9 else score,
                "rival": None if at == 20 else round(float(random.random() + 0.3 * label) / 1.3, 2),
                "extreme": {1: "inf", 2: "inf", 3: "-inf", 4: "nan", 6: -0.0, 7: 0.0}.get(
                    at, logit
                ),
                "tiny": exact**150,
                "single": float(str(np.float32(0.7 if at % 5 == 0 else exact))),
                "money": Decimal(f"{exact:.3f}"),
                "rating": int(exact * 5) + 1,
                "weight": {13: 0.0, 14: None}.get(at, round(float(random.uniform(0.1, 3)), 3)),
                "cases": int(random.integers(0, 4)),
                "many": int(random.integers(1, 9)) * 1_000_000_007,
                "segment": segment,
                # Customers span segments, and some differ only in case.
                "customer": None if at % 6 == 4 else "aAbBcdé"[at % 7],
                "order": at % 2,
                "Größe Mix": ["klein", "groß"][at % 3 == 0],
                ODD_NAME: score,
                "day": None if at == 8 else moment.date(),
                "moment": moment,
                # Late evening in New York is the next day in UTC.
                "instant": moment.replace(tzinfo=timezone(timedelta(hours=-5))),
            }
        )
        found[-1]["extreme"] = float(found[-1]["extreme"])
    return found
