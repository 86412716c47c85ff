"""scikit-learn, DeLong over all pairs and brute force, for a frame with nothing missing."""

from fractions import Fraction

import numpy as np
from scipy.stats import norm
from sklearn import metrics


def summary(data, threshold, weight=None):
    y, score = data.label, data.score
    flagged = score >= threshold
    weighed = {"sample_weight": None if weight is None else data[weight]}
    tn, fp, fn, tp = metrics.confusion_matrix(y, flagged, **weighed).ravel().tolist()
    fpr, tpr, _ = metrics.roc_curve(y, score, **weighed)
    auc = metrics.roc_auc_score(y, score, **weighed)
    accuracy = metrics.accuracy_score(y, flagged, **weighed)
    recall = metrics.recall_score(y, flagged, **weighed)
    specificity = metrics.recall_score(y, flagged, pos_label=0, **weighed)
    return {
        **{"n": len(data), "tp": tp, "fp": fp, "fn": fn, "tn": tn},
        **{"auc": auc, "gini": 2 * auc - 1, "ks": np.abs(tpr - fpr).max()},
        **{"accuracy": accuracy, "error_rate": 1 - accuracy},
        **{"recall": recall, "fnr": 1 - recall, "specificity": specificity, "fpr": 1 - specificity},
        "precision": metrics.precision_score(y, flagged, **weighed),
        "npv": metrics.precision_score(y, flagged, pos_label=0, **weighed),
        "f1": metrics.f1_score(y, flagged, **weighed),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, flagged, **weighed),
        "mcc": metrics.matthews_corrcoef(y, flagged, **weighed),
        "kappa": metrics.cohen_kappa_score(y, flagged, **weighed),
        "average_precision": metrics.average_precision_score(y, score, **weighed),
        "log_loss": metrics.log_loss(y, score, **weighed),
        "brier": metrics.brier_score_loss(y, score, **weighed),
    }


def ranked_pairs(data, column):
    """For every positive and negative: 1 if they are ranked rightly, a half if they tie."""
    positives, negatives = (data[column][data.label == label].to_numpy() for label in (1, 0))
    return (np.sign(positives[:, None] - negatives[None, :]) + 1) / 2


def _delong(pairs):
    variance = sum(pairs.mean(axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1))
    return pairs.mean(), variance**0.5


def auc_interval(data, level=0.95):
    auc, error = _delong(ranked_pairs(data, "score"))
    low, high = np.clip(norm.interval(level, auc, error), 0, 1)
    return {"auc": auc, "auc_se": error, "auc_low": low, "auc_high": high}


def paired_test(data, level=0.95):
    a, b = ranked_pairs(data, "score"), ranked_pairs(data, "rival")
    difference, error = _delong(a - b)
    low, high = norm.interval(level, difference, error)
    return {
        **{"auc_a": a.mean(), "auc_b": b.mean(), "auc_diff": difference},
        **{"diff_low": low, "diff_high": high, "z": difference / error},
        "p_value": 2 * norm.sf(abs(difference / error)),
    }


def best_threshold(data, rule, count=None):
    """Try every threshold, strictest first, in exact fractions."""
    cases = data[count] if count else np.ones(len(data), int)
    positives, negatives = (int(cases[data.label == label].sum()) for label in (1, 0))
    best = None
    for threshold in [None, *sorted(set(data.score), reverse=True)]:
        flagged = data.score >= (np.inf if threshold is None else threshold)
        tp, fp = (int(cases[flagged & (data.label == label)].sum()) for label in (1, 0))
        merit = merit_of(rule, tp, fp, positives - tp, negatives - fp)
        if best is None or merit > best[0]:
            best = merit, {"threshold": threshold, "tp": tp, "fp": fp}
    return best[1]


def merit_of(rule, tp, fp, fn, tn):
    # With one class, a rule that needs the other prefers no point, so the strictest wins.
    needs_both = "max_fpr" in rule or rule.get("maximize") == "youden"
    if needs_both and not (tp + fn and fp + tn):
        return -1
    recall, fpr = Fraction(tp, tp + fn or 1), Fraction(fp, fp + tn or 1)
    match {
        name: value if name == "maximize" else Fraction(str(value)) for name, value in rule.items()
    }:
        case {"max_fpr": limit}:
            return recall if fpr <= limit else -1
        case {"min_precision": limit}:
            return recall if tp and Fraction(tp, tp + fp) >= limit else -1
        case {"budget": limit}:
            return recall if tp + fp <= limit else -1
        case {"min_recall": limit}:
            return recall >= limit
        case {"maximize": "f1"}:
            # With no positives, flagging nobody has no F1, and loses to an F1 of 0.
            return Fraction(2 * tp, 2 * tp + fp + fn) if tp + fp + fn else -1
        case {"maximize": "youden"}:
            return recall - fpr
        case {"maximize": "mcc"}:
            covariance = tp * tn - fp * fn
            return Fraction(
                covariance * abs(covariance), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn) or 1
            )
        case {"cost_fp": a, "cost_fn": b}:
            return -(a * fp + b * fn)
