"""Writes predictions.csv and outcomes.csv: two synthetic months of a champion and a challenger."""

from pathlib import Path

import numpy as np
import pandas as pd

REQUESTS = 1500
START, NOW = pd.Timestamp("2026-02-01", tz="UTC"), pd.Timestamp("2026-03-31 20:00", tz="UTC")
SHIFTS = {"DE": 0.0, "FR": 0.5, "PL": -0.5}

random = np.random.default_rng(24)
seconds = np.sort(random.integers(0, (NOW - START).total_seconds(), REQUESTS))
requests = pd.DataFrame({"request_id": np.arange(REQUESTS) + 1})
requests["scored_at"] = START + pd.to_timedelta(seconds, "s")
requests["country"] = random.choice(list(SHIFTS), REQUESTS, p=[0.4, 0.3, 0.3])
risk = random.normal(-1.3, 2, REQUESTS) + requests.country.map(SHIFTS)


def probability(log_odds):
    return 1 / (1 + np.exp(-log_odds))


def scored_by(version, noise):
    score = probability(risk + random.normal(0, noise, REQUESTS)).round(3)
    return requests.assign(model_version=version, score=score)


# The challenger runs in the champion's shadow, and misses a few requests.
shadow = scored_by("challenger", 0.6)[random.random(REQUESTS) < 0.97]
predictions = pd.concat([scored_by("champion", 1.6), shadow]).sort_values(
    "request_id", kind="stable"
)
predictions = predictions[["request_id", "model_version", "scored_at", "score", "country"]]

# A positive is known within days. A request is called negative only after a week without one.
label = (random.random(REQUESTS) < probability(risk)).astype(int)
hours = np.where(label, random.integers(1, 96, REQUESTS), 7 * 24)
outcomes = requests[["request_id"]].assign(
    label=label, labelled_at=requests.scored_at + pd.to_timedelta(hours, "h")
)
outcomes = outcomes[outcomes.labelled_at <= NOW]

for name, table in {"predictions": predictions, "outcomes": outcomes}.items():
    table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")
