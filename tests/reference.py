"""Slow, direct calculations that share nothing with our SQL."""

import operator
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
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


def _pairs(data, column):
    """For every positive and negative: 1 if they are ranked rightly, a half if they tie."""
    positives, negatives = (data[column][data.label == label].to_numpy() for label in (1, 0))
    return (np.sign(positives[:, None] - negatives[None, :]) + 1) / 2


def _delong(pairs):
    variance = sum(pairs.mean(axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1))
    return pairs.mean(), variance**0.5


def auc_interval(data, level=0.95):
    auc, error = _delong(_pairs(data, "score"))
    low, high = np.clip(norm.interval(level, auc, error), 0, 1)
    return {"auc": auc, "auc_se": error, "auc_low": low, "auc_high": high}


def paired_test(data, level=0.95):
    a, b = _pairs(data, "score"), _pairs(data, "rival")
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
        merit = _merit(rule, tp, fp, positives - tp, negatives - fp)
        if best is None or merit > best[0]:
            best = merit, {"threshold": threshold, "tp": tp, "fp": fp}
    return best[1]


def _merit(rule, tp, fp, fn, tn):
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
            return Fraction(2 * tp, 2 * tp + fp + fn or 1)
        case {"maximize": "youden"}:
            return recall - fpr
        case {"maximize": "mcc"}:
            covariance = tp * tn - fp * fn
            return Fraction(
                covariance * abs(covariance), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn) or 1
            )
        case {"cost_fp": a, "cost_fn": b}:
            return -(a * fp + b * fn)


@dataclass
class Group:
    """One model's cases in one group. In the functions of it, undefined is NaN."""

    cases: pd.DataFrame
    """Those with some mass: label, score, rival, size and mass. A higher score is positive."""
    counts: dict
    sign: int
    """What turns a score back into the user's."""
    gives_scores: bool
    is_weighted: bool
    z: float
    finite_scores: pd.Series
    """The model's, in every group."""

    def mass(self, label, among=True):
        return self.cases.mass[(self.cases.label == label) & among].sum()

    def matrix(self, cutoff):
        """NaN flags nobody."""
        flagged = self.cases.score >= cutoff
        return {
            "threshold": self.sign * cutoff if self.gives_scores else np.nan,
            **{"tp": self.mass(1, flagged), "fp": self.mass(0, flagged)},
            **{"fn": self.mass(1, ~flagged), "tn": self.mass(0, ~flagged)},
        }

    @property
    def cutoffs(self):
        return sorted(set(self.cases.score), reverse=True)

    @property
    def has_both_classes(self):
        return self.cases.label.nunique() == 2


def _over(part, whole):
    return part / whole if whole else np.nan


def _rates(group, cutoff, ci=False):
    matrix = group.matrix(cutoff)
    tp, fp, fn, tn = (float(matrix[name]) for name in ("tp", "fp", "fn", "tn"))
    total = tp + fp + fn + tn
    shares = {
        **{"accuracy": (tp + tn, total), "precision": (tp, tp + fp), "recall": (tp, tp + fn)},
        **{"specificity": (tn, tn + fp), "npv": (tn, tn + fn)},
    }
    found = {name: _over(*share) for name, share in shares.items()}
    chance = _over((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp), total**2)
    found |= {
        "error_rate": 1 - found["accuracy"],
        "fpr": 1 - found["specificity"],
        "fnr": 1 - found["recall"],
        "f1": _over(tp, tp + (fp + fn) / 2),
        "balanced_accuracy": (found["recall"] + found["specificity"]) / 2,
        "mcc": _over(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5),
        "kappa": _over(found["accuracy"] - chance, 1 - chance),
    }
    for name, (_, size) in shares.items() if ci else ():
        share, pull = found[name], _over(group.z**2, size)
        margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
        found[f"{name}_low"] = (share + pull / 2 - margin) / (1 + pull)
        found[f"{name}_high"] = (share + pull / 2 + margin) / (1 + pull)
    return group.counts | matrix | found


def _wins(cases, column):
    ranks = cases.assign(rank=cases[column].rank())
    return _pairs(ranks, "rank")


def _mean_and_error(group, pairs):
    """Of a value for each pair, where a case stands for as many as its mass."""
    if not group.has_both_classes:
        return np.nan, np.nan
    pos, neg = (group.cases.mass[group.cases.label == label].to_numpy(float) for label in (1, 0))
    sides = [(np.average(pairs, 1, neg), pos), (np.average(pairs, 0, pos), neg)]
    mean = np.average(sides[0][0], weights=pos)
    if group.is_weighted:
        return mean, np.nan
    spreads = (_over(np.average((each - mean) ** 2, weights=w), w.sum() - 1) for each, w in sides)
    return mean, round(sum(spreads), 28) ** 0.5


def _for_sklearn(cases):
    return {"y_true": cases.label, "y_score": cases.score.rank(), "sample_weight": cases.mass}


def _auc(group, ci=False, max_fpr=None, bins=None):
    cases = group.cases
    if bins:
        low, high = group.finite_scores.min(), group.finite_scores.max()
        cases = cases.assign(score=np.floor((cases.score - low) / (high - low) * (bins - 1e-6)))
    pairs = _wins(cases, "score")
    auc, error = _mean_and_error(group, pairs)
    found = {"positives": group.mass(1), "negatives": group.mass(0)}
    found |= {"auc": auc, "gini": 2 * auc - 1}
    if ci:
        low, high = np.clip([auc - group.z * error, auc + group.z * error], 0, 1)
        found |= {"auc_se": error, "auc_low": low, "auc_high": high}
    if max_fpr:
        found["partial_auc"] = np.nan
        if group.has_both_classes:
            found["partial_auc"] = metrics.roc_auc_score(**_for_sklearn(cases), max_fpr=max_fpr)
    if bins:
        found["auc_error"] = _mean_and_error(group, pairs == 0.5)[0] / 2
    return [group.counts | found]


def _metrics(group, threshold=0.5, ci=False):
    cutoffs = sorted(set(group.sign * np.atleast_1d(threshold)), reverse=True)
    return [_rates(group, cutoff, ci) for cutoff in (cutoffs if group.gives_scores else [1])]


def _confusion(group, threshold=0.5):
    (found,) = _metrics(group, threshold)
    cells = {"tp": (1, 1), "fn": (1, 0), "fp": (0, 1), "tn": (0, 0)}
    words = ["negative", "positive"]
    return [
        {"actual": words[actual], "predicted": words[predicted], "n": found[cell]}
        for cell, (actual, predicted) in cells.items()
    ]


def _summary(group, threshold=0.5, ci=False):
    cases = group.cases
    found = dict.fromkeys(["average_precision", "ks", "log_loss", "brier"], np.nan)
    if group.mass(1):
        found["average_precision"] = metrics.average_precision_score(**_for_sklearn(cases))
    if group.has_both_classes:
        fpr, tpr, _ = metrics.roc_curve(**_for_sklearn(cases))
        found["ks"] = np.abs(tpr - fpr).max()
    if group.gives_scores and group.sign == 1 and len(cases) and cases.score.between(0, 1).all():
        found["brier"] = np.average((cases.label - cases.score) ** 2, weights=cases.mass)
        found["log_loss"] = metrics.log_loss(
            cases.label, cases.score, sample_weight=cases.mass, labels=[0, 1]
        )
    return [_auc(group, ci)[0] | _metrics(group, threshold, ci)[0] | found]


def _points(group, cutoffs):
    return [
        {
            **at,
            "fpr": _over(at["fp"], at["fp"] + at["tn"]),
            "tpr": _over(at["tp"], at["tp"] + at["fn"]),
        }
        for at in map(group.matrix, cutoffs)
    ]


def _thinned(points, max_points):
    """The first point in each of some equal stretches after the first, and the last point."""
    progress = [np.nanmean([point["fpr"], point["tpr"]]) for point in points]
    stretches = [min(max_points - 2, int((max_points - 1) * each + 1e-9)) for each in progress]
    firsts = {stretches.index(stretch) for stretch in stretches if stretch}
    return [point for at, point in enumerate(points) if at in firsts or at == len(points) - 1]


def _roc(group, max_points=None):
    cutoffs = group.cutoffs if group.gives_scores or group.cases.empty else [1, 0]
    origin, *points = _points(group, [np.nan, *cutoffs])
    if max_points and len(points) >= max_points:
        points = _thinned(points, max_points)
    return [origin, *points]


def _pr(group, max_points=None):
    points = _points(group, group.cutoffs)
    if max_points and len(points) > max_points:
        points = points[:1] + [p for p in _thinned(points, max_points) if p is not points[0]]
    return [
        {name: point[name] for name in ("threshold", "tp", "fp")}
        | {"precision": point["tp"] / (point["tp"] + point["fp"]), "recall": point["tpr"]}
        for point in points
    ]


def _threshold(group, **rule):
    def merit(cutoff):
        matrix = group.matrix(cutoff)
        cells = (Fraction(str(matrix[name])) for name in ("tp", "fp", "fn", "tn"))
        return _merit(rule, *cells)

    found = _rates(group, max([np.nan, *group.cutoffs], key=merit))
    if "cost_fp" in rule:
        found["cost"] = float(rule["cost_fp"] * found["fp"] + rule["cost_fn"] * found["fn"])
    return [found]


def _compare(group):
    a, b = (_wins(group.cases, column) for column in ("score", "rival"))
    difference, error = _mean_and_error(group, a - b)
    z = _over(difference, error)
    low, high = np.clip([difference - group.z * error, difference + group.z * error], -1, 1)
    found = {
        **{"auc_a": _mean_and_error(group, a)[0], "auc_b": _mean_and_error(group, b)[0]},
        **{"auc_diff": difference, "diff_low": low, "diff_high": high, "z": z},
        "p_value": 1.0 if difference == error == 0 else 2 * norm.sf(abs(z)),
    }
    return [group.counts | found]


def _equal_bins(cases, bins, is_ahead):
    """A score's bin follows from the mass ahead of it, so ties stay together."""
    ahead = [cases.mass[is_ahead(cases.score, score)].sum() for score in cases.score]
    return [1 + int(bins * each / cases.mass.sum() + 1e-11) for each in ahead]


def _in_bins(cases, numbers):
    for number, held in cases.assign(bin=numbers).groupby("bin"):
        rate = np.average(held.label, weights=held.mass)
        yield held, {"bin": number, "n": held["size"].sum(), "observed_rate": rate}


def _calibration(group, bins=10, quantile=False):
    cases = group.cases.assign(score=group.sign * group.cases.score)
    edges = np.arange(bins + 1) / bins
    by_width = np.maximum(np.searchsorted(edges, cases.score), 1)
    numbers = _equal_bins(cases, bins, operator.lt) if quantile else by_width
    return [
        {
            **found,
            "score_low": held.score.min() if quantile else edges[found["bin"] - 1],
            "score_high": held.score.max() if quantile else edges[found["bin"]],
            "mean_score": np.average(held.score, weights=held.mass),
        }
        for held, found in _in_bins(cases, numbers)
    ]


def _lift(group, bins=10):
    cases = group.cases
    return [
        {
            **found,
            "threshold": group.sign * held.score.min(),
            "positives": float(held.mass[held.label == 1].sum()),
            "lift": _over(found["observed_rate"], group.mass(1) / cases.mass.sum()),
            "gain": _over(group.matrix(held.score.min())["tp"], group.mass(1)),
        }
        for held, found in _in_bins(cases, _equal_bins(cases, bins, operator.gt))
    ]


def _check(group, require, threshold=0.5):
    (found,) = _summary(group, threshold, ci=True)
    signs = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
    return [
        {
            "requirement": f"{name} {sign} {bound}",
            "value": float(found[name]),
            "passed": bool(signs[sign](round(found[name], 12), float(bound))),
        }
        for name, sign, bound in map(str.split, require)
    ]


OF_GROUP = {
    "summary": _summary,
    "confusion": _confusion,
    "metrics": _metrics,
    "auc": _auc,
    "roc": _roc,
    "pr": _pr,
    "threshold": _threshold,
    "compare": _compare,
    "calibration": _calibration,
    "lift": _lift,
    "check": _check,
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


def _listed(value):
    return [value] if isinstance(value, str) else list(value or [])


def _class_of(value, options):
    def word(each):
        return each.strip().lower() if isinstance(each, str) else each

    if word(value) in (None, "na"):
        return np.nan
    if word(value) == word(options.get("positive", 1)):
        return 1
    return 0 if word(options.get("negative", value)) == word(value) else np.nan


def _group(table, members, model, rival, options):
    gives_scores = model not in _listed(options.get("prediction"))
    sign = -1 if options.get("lower_is_positive") else 1

    def numbers(name, rows=members):
        return pd.Series([row[name] if name else 1 for row in rows], dtype=object).astype(float)

    def classes(name):
        return pd.Series([_class_of(row[name], options) for row in members], dtype=float)

    size = numbers(options.get("count"))
    every = pd.DataFrame(
        {
            "label": classes(options.get("label", "label")),
            "score": sign * numbers(model) if gives_scores else classes(model),
            "rival": sign * numbers(rival),
            "size": size,
            "mass": size * numbers(options.get("weight")),
        }
    )
    usable = every.dropna().astype({"label": int, "size": int})
    is_weighted = "weight" in options
    n = usable["size"].sum()
    scores = sign * numbers(model if gives_scores else None, table)
    return Group(
        usable[usable.mass > 0].astype({"mass": float if is_weighted else int}),
        {"n": n, "n_excluded": int(size.fillna(1).sum()) - n},
        sign,
        gives_scores,
        is_weighted,
        np.nan if is_weighted else norm.ppf(0.5 + options.get("level", 0.95) / 2),
        scores[np.isfinite(scores)],
    )


def _plain(value):
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


def expected_rows(table, command, arguments, options):
    """A command's whole result, for a table that is a list of dicts."""
    if "where" in options:
        table = list(filter(FILTERS[options["where"]], table))
    groups = {}
    for row in table:
        key = [(name, row[name]) for name in _listed(options.get("by"))]
        if "time" in options:
            key.append(("period", PERIOD_STARTS[options["every"]](row[options["time"]].date())))
        groups.setdefault(tuple(key), []).append(row)
    models = _listed(options.get("score")) + _listed(options.get("prediction")) or ["score"]
    if command == "compare":
        runs = [(models[0], each, {"model_a": models[0], "model_b": each}) for each in models[1:]]
    else:
        runs = [(each, None, {"model": each} if len(models) > 1 else {}) for each in models]
    return [
        {name: _plain(value) for name, value in (dict(key) | names | found).items()}
        for key in sorted(groups, key=lambda key: [(value is None, value) for _, value in key])
        for model, rival, names in runs
        for found in OF_GROUP[command](
            _group(table, groups[key], model, rival, options), **arguments
        )
    ]
