"""Losses and measures of calibration, which need scores from 0 to 1."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import entropy, norm
from sklearn.metrics import log_loss

from tests.reference.binned import calibration_rows
from tests.reference.group import over

EPSILON = np.finfo(float).eps
NAMES = [
    *("log_loss", "brier", "oe_ratio", "normalized_entropy", "ece"),
    *("spiegelhalter_z", "spiegelhalter_p", "calibration_slope", "calibration_intercept"),
]


def _root(falling):
    """By bracketing, which cannot diverge as Newton's method can."""
    reach = 1.0
    while not falling(-reach) >= 0 >= falling(reach):
        reach *= 2
    return brentq(falling, -reach, reach, xtol=1e-14, maxiter=500)


def logistic_fit(y, score, mass):
    """The slope, and the intercept at a slope of 1. Each is NaN where no fit is the best."""
    x = logit(np.clip(score, EPSILON, 1 - EPSILON))

    def residuals(intercept, slope):
        line = intercept + slope * x
        return mass * np.where(y == 1, expit(-line), -expit(line))

    def intercept_at(slope):
        return _root(lambda intercept: residuals(intercept, slope).sum())

    if len(set(y)) < 2:
        return np.nan, np.nan
    if x[y == 1].min() >= x[y == 0].max() or x[y == 0].min() >= x[y == 1].max():
        return np.nan, intercept_at(1)
    return _root(lambda slope: residuals(intercept_at(slope), slope) @ x), intercept_at(1)


def _ece(group):
    cases, total = group.cases, 0
    for held in calibration_rows(group):
        above = (cases.score > held["score_low"]) | (held["bin"] == 1)
        mass = cases.mass[above & (cases.score <= held["score_high"])].sum()
        total += mass * abs(held["observed_rate"] - held["mean_score"])
    return total / cases.mass.sum()


def probability_metrics(group):
    if not group.gives_probabilities:
        return dict.fromkeys(NAMES, np.nan)
    y, p, mass = (group.cases[name].to_numpy(float) for name in ("label", "score", "mass"))
    loss = log_loss(y, p, sample_weight=mass, labels=[0, 1])
    z = np.nan
    if group.is_independent:
        z = over(mass @ ((y - p) * (1 - 2 * p)), (mass @ ((1 - 2 * p) ** 2 * p * (1 - p))) ** 0.5)
    slope, intercept = logistic_fit(y, p, mass)
    return {
        "log_loss": loss,
        "brier": np.average((y - p) ** 2, weights=mass),
        "oe_ratio": over(mass @ y, mass @ p),
        "normalized_entropy": over(loss, entropy([mass @ y, mass @ (1 - y)])),
        "ece": _ece(group),
        **{"spiegelhalter_z": z, "spiegelhalter_p": 2 * norm.sf(abs(z))},
        **{"calibration_slope": slope, "calibration_intercept": intercept},
    }
