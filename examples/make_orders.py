"""Writes orders.csv: eight synthetic weeks of a live fraud model, with faults planted in them."""

from pathlib import Path

import numpy as np
import pandas as pd

ORDERS = 8000
SHARES = {
    "region": {"east": 0.2, "north": 0.25, "south": 0.35, "west": 0.2},
    "device": {"android": 0.5, "ios": 0.3, "web": 0.2},
    "payment": {"bank": 0.2, "card": 0.5, "wallet": 0.3},
}

random = np.random.default_rng(16)
table = pd.DataFrame({"day": np.datetime64("2026-01-05") + np.sort(random.integers(0, 56, ORDERS))})
for name, shares in SHARES.items():
    table[name] = random.choice(list(shares), ORDERS, p=list(shares.values()))
amount = random.lognormal(3.7, 0.7, ORDERS).round()
other_signs = random.normal(0, 2.2, ORDERS)


def probability(amount):
    return 1 / (1 + np.exp(6.2 - np.log(amount) - other_signs))


fraud = random.random(ORDERS) < probability(amount)

# One app starts to send its amounts in cents.
in_cents = table.eval("day >= '2026-02-16' and region == 'south' and device == 'android'")
table["amount"] = np.where(in_cents, 100 * amount, amount).astype(int)
table["score"] = probability(table.amount).round(3)
# Most of the last week's labels have yet to arrive.
is_pending = (table.day >= "2026-02-23") & (random.random(ORDERS) < 0.8)
table["fraud"] = pd.Series(fraud, dtype="Int64").mask(is_pending)
# A week of one region was never loaded.
table = table.query("not (region == 'west' and '2026-02-02' <= day < '2026-02-09')")
table.to_csv(Path(__file__).with_name("orders.csv"), index=False, lineterminator="\n")
