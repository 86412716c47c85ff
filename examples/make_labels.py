"""Writes alerts.csv and judged.csv: synthetic predictions, of which only a sample has labels."""

from pathlib import Path

import numpy as np
import pandas as pd

PAYMENTS, AUDITED_SHARE = 6000, 0.1
ANSWERS, CHECKED = 5000, 200
random = np.random.default_rng(25)


def write(name, columns):
    pd.DataFrame(columns).to_csv(Path(__file__).with_name(name), index=False, lineterminator="\n")


def only(labels, are_known):
    return pd.Series(labels, dtype="Int64").where(are_known)


# Every alert is reviewed, and so is a random tenth of the other payments.
score = (1 / (1 + np.exp(-random.normal(-4.5, 2.8, PAYMENTS)))).round(3)
fraud, alert = random.random(PAYMENTS) < score, score >= 0.5
is_reviewed = alert | (random.random(PAYMENTS) < AUDITED_SHARE)
write("alerts.csv", {"score": score, "alert": alert * 1, "fraud": only(fraud, is_reviewed)})

# The judge is lenient: it passes nearly all good answers, and a quarter of the bad ones.
is_good = random.random(ANSWERS) < 0.65
verdict = random.random(ANSWERS) < np.where(is_good, 0.98, 0.25)
is_checked = random.permutation(ANSWERS) < CHECKED
write("judged.csv", {"verdict": verdict * 1, "correct": only(is_good, is_checked)})

print(f"True recall: {alert[fraud].mean():.4f}. True pass rate: {is_good.mean():.4f}.")
