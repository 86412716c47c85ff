"""Writes tickets.csv: synthetic support tickets, with class scores and two prompts' answers."""

from pathlib import Path

import numpy as np
import pandas as pd

TICKETS = 600
SHARES = {"billing": 0.35, "delivery": 0.3, "login": 0.25, "refund": 0.1}
TOPICS = np.array(list(SHARES))
SUBJECTS = {
    "billing": ["Why was I charged twice this month?", "The invoice has the wrong address on it"],
    "delivery": ["My parcel has been at the depot for nine days", "Can you deliver on Saturday?"],
    "login": ["The link to reset my password has expired", "No code arrives on my new phone"],
    "refund": ["I cancelled in May, but the charge is still on my card", "Where is my money?"],
}

random = np.random.default_rng(15)
topic = random.choice(len(TOPICS), TICKETS, p=list(SHARES.values()))
# A refund reads much like a question about a bill.
looks = np.eye(len(TOPICS))
looks[3, 0] = 0.6


def probabilities(clarity):
    seen = clarity * looks[topic] + random.normal(size=(TICKETS, len(TOPICS)))
    distances = ((seen[:, None] - clarity * looks) ** 2).sum(axis=2)
    odds = np.exp(-distances / 2) * list(SHARES.values())
    return odds / odds.sum(axis=1, keepdims=True)


model, plain, careful = probabilities(2.2), probabilities(2.4), probabilities(2.4)
table = pd.DataFrame(
    {
        "ticket": np.arange(TICKETS) + 1001,
        "subject": [random.choice(SUBJECTS[name]) for name in TOPICS[topic]],
        "topic": TOPICS[topic],
        **{f"p_{name}": model[:, place].round(4) for place, name in enumerate(TOPICS)},
        "plain": TOPICS[plain.argmax(axis=1)],
        "careful": np.where(careful.max(axis=1) < 0.7, "unsure", TOPICS[careful.argmax(axis=1)]),
    }
)
table.to_csv(Path(__file__).with_name("tickets.csv"), index=False, lineterminator="\n")
