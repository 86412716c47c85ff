"""Labels that are a random sample of each stratum: two-phase sampling, one case at a time."""

import numpy as np
import pandas as pd

from tests.reference.group import listed
from tests.reference.monitoring import split

WEIGHT = "sampling weight"


def as_weighted(rows, options, within, needed):
    """The sample as --weight takes it. A row that lacks a `needed` column stays, unweighed."""
    is_scored = [all(row[name] is not None for name in needed) for row in rows]
    scored = [row for row, holds in zip(rows, is_scored, strict=True) if holds]
    found = [row | {WEIGHT: None} for row, holds in zip(rows, is_scored, strict=True) if not holds]
    for _, stratum in split(scored, listed(options["strata"]) + within):
        labelled = [row for row in stratum if row[options["label"]] not in (None, "NA")]
        cases, sample = (
            sum(row[options["count"]] if "count" in options else 1 for row in each)
            for each in (stratum, labelled)
        )
        found += [row | {WEIGHT: cases / sample if cases else 1} for row in labelled]
    return found


def estimate_and_error(frame, stratum, metric):
    """`metric` takes the labelled rows and their weights, and is differentiated numerically."""
    sizes = frame.groupby(stratum).label.agg(["size", "count"])
    sample = frame[frame.label.notna()].astype({"label": int})
    weights = sample[stratum].map(sizes["size"] / sizes["count"]).to_numpy()
    # Rows that are alike have one slope.
    kinds = sample.groupby(list(sample)).ngroup().to_numpy()
    steps = 1e-4 * np.eye(len(sample))[np.unique(kinds, return_index=True)[1]]
    moves = [metric(sample, weights + h) - metric(sample, weights - h) for h in steps]
    slopes = pd.Series(np.array(moves)[kinds] / 2e-4)
    spread = slopes.groupby(sample[stratum].to_numpy()).var()
    of_labelling = sizes["size"] * (sizes["size"] - sizes["count"]) / sizes["count"] * spread
    return metric(sample, weights), (weights @ slopes**2 + of_labelling.sum()) ** 0.5
