"""Writes articles.csv: synthetic articles with tags, two prompts' answers and a score per tag."""

from pathlib import Path

import numpy as np
import pandas as pd

ARTICLES = 500
SHARES = {"health": 0.3, "law": 0.1, "money": 0.4, "travel": 0.2}
TAGS, PRIORS = np.array(list(SHARES)), np.array(list(SHARES.values()))

random = np.random.default_rng(26)
has_tag = random.random((ARTICLES, len(TAGS))) < PRIORS


def probabilities(clarity):
    seen = clarity * has_tag + random.normal(size=has_tag.shape)
    return 1 / (1 + (1 - PRIORS) / PRIORS * np.exp(clarity**2 / 2 - clarity * seen))


def joined(held):
    return [";".join(TAGS[row]) for row in held]


model = probabilities(2.2)
table = pd.DataFrame(
    {
        "article": np.arange(ARTICLES) + 1,
        "tags": joined(has_tag),
        "plain": joined(probabilities(2.2) > 0.5),
        "careful": joined(probabilities(2.7) > 0.5),
        **{f"p_{name}": model[:, place].round(4) for place, name in enumerate(TAGS)},
    }
)
table.to_csv(Path(__file__).with_name("articles.csv"), index=False, lineterminator="\n")
