"""Sets of tags: scikit-learn's figures on the matrices that its binarizer makes."""

import ast
import re
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from tests.reference import classes, comparisons
from tests.reference.classes import RATES, ClassGroup
from tests.reference.estimates import Units, with_ends
from tests.reference.group import listed, over
from tests.reference.named import ends_of, judged, merged, picked

AVERAGES = [f"{kind}_{rate}" for kind in ("micro", "macro", "weighted") for rate in RATES]
OF_DECISIONS = ["exact_match", "hamming_loss", *AVERAGES]
OF_SCORES = ["macro_auc", "macro_average_precision"]


def _written_in(row, column, tags):
    """A row's tags, or None if it does not say."""
    if "*" in column:
        flags = [row[column.replace("*", tag)] for tag in tags]
        return None if None in flags else [t for t, flag in zip(tags, flags, strict=True) if flag]
    cell = row[column]
    if isinstance(cell, str):
        if cell == "NA":
            return None
        cell = ast.literal_eval(cell) if cell.startswith("[") else re.split("[,;|]", cell)
    return None if cell is None else [str(tag).strip() for tag in cell if str(tag).strip()]


class Tags:
    """Every tag of a table, in order. Letter case does not tell two apart."""

    def __init__(self, table, options):
        given = options.get("classes", [])
        self.names = self.listed = [] if given == "labels" else list(map(str, given))
        label, predictions = options.get("label", "label"), listed(options.get("prediction"))
        pattern = options.get("class_score")
        self.score_columns = [pattern.replace("*", tag) for tag in self.listed if pattern]
        self.have_columns = "*" in "".join([label, *predictions, pattern or ""])
        if not self.listed:
            spellings = {}
            for column in [label, *([] if given == "labels" else predictions)]:
                held = {tag for row in table for tag in _written_in(row, column, []) or []}
                for tag in sorted(held, key=str.encode):
                    spellings.setdefault(tag.lower(), tag)
            self.names = sorted(spellings.values(), key=classes._by_value)

    def matrix(self, rows, column):
        """A tag that is not among the names is passed over, as the binarizer does."""
        sets = [_written_in(row, column, self.listed) or [] for row in rows]
        binarizer = MultiLabelBinarizer(classes=[name.lower() for name in self.names])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return binarizer.fit_transform([[tag.lower() for tag in each] for each in sets]) > 0


@dataclass
class TagGroup(ClassGroup):
    """Each matrix has a row for each of `cases`, and a column for each tag."""

    actual: np.ndarray
    predicted: np.ndarray
    other: np.ndarray

    @property
    def held(self):
        return np.flatnonzero((self.actual | self.predicted).any(0) | self.classes.have_columns)

    def ranked(self, at):
        return self.binary(self.actual[:, at], self.scores[:, at], gives_scores=True)

    def at(self, threshold):
        """A threshold may be one for each tag."""
        return self if threshold is None else replace(self, predicted=self.scores >= threshold)

    def every_metric(self, threshold=None):
        return every_metric(self.at(threshold))


def tag_group_of(table, members, model, rival, options):
    tags, label = Tags(table, options), options.get("label", "label")

    def numbers(name):
        return pd.Series([row[name] if name else 1 for row in members], dtype=object).astype(float)

    scores = np.array([numbers(name) for name in tags.score_columns]).reshape(-1, len(members)).T
    size, weight = numbers(options.get("count")), numbers(options.get("weight"))
    every = pd.DataFrame({"size": size, "weight": weight, "mass": size * weight})
    is_labelled = [
        "unlabelled" in options or _written_in(row, label, tags.listed) is not None
        for row in members
    ]
    clusters = pd.Series([row.get(options.get("cluster")) for row in members], dtype=object)
    usable = every[~np.isnan(scores).any(axis=1) & np.array(is_labelled, bool)].dropna()
    usable = usable.join(clusters.rename("cluster")).astype({"size": int})
    usable.attrs["clustered"] = "cluster" in options
    cases = usable[usable.mass > 0].astype({"mass": float if "weight" in options else int})
    n, model = usable["size"].sum(), model if "prediction" in options else label
    return TagGroup(
        cases,
        scores[cases.index],
        tags,
        {"n": n, "n_excluded": int(size.fillna(1).sum()) - n},
        norm.ppf(0.5 + options.get("level", 0.95) / 2),
        *(tags.matrix(members, each)[cases.index] for each in (label, model, rival or model)),
    )


def _of_decisions(group):
    given, weighed = (group.actual, group.predicted), {"sample_weight": group.cases.mass * 1.0}
    found = {
        "exact_match": metrics.accuracy_score(*given, **weighed),
        "hamming_loss": metrics.hamming_loss(*given, **weighed),
    }
    for average in ("micro", "macro", "weighted"):
        *values, _ = metrics.precision_recall_fscore_support(
            *given, average=average, zero_division=np.nan, **weighed
        )
        found |= {f"{average}_{rate}": value for rate, value in zip(RATES, values, strict=True)}
    is_right = (group.actual == group.predicted).all(axis=1)
    shares = classes._share_of(group, is_right, exact_match="accuracy", error_rate="error_rate")
    return merged(found, {"error_rate": 1 - found["exact_match"]}, shares, _ends(group, found))


def _ends(group, values):
    """Each case is one unit, whatever its number of tags."""
    actual, predicted = group.actual.T, group.predicted.T
    units, columns = Units(group.cases, group.z), [*(actual & predicted), *actual, *predicted]
    labelled = [each for each in actual if each.any()]
    counts, sizes = ([of(each) for each in labelled] for of in (units.cases.dot, units.size))
    balanced = [over(sum(1 / each for each in of), len(of) ** 2) for of in (counts, sizes)]
    pooled = [1 / max(sum(counts), 1), 1 / min(units.size(), sum(sizes) or 1)]
    hits, labels, said = (each.sum(0) for each in (actual & predicted, actual, predicted))
    ratios = {
        "micro_precision": (hits, said),
        "micro_recall": (hits, labels),
        "micro_f1": (2 * hits, labels + said),
        "hamming_loss": (labels + said - 2 * hits, len(actual)),
    }
    formulas, found = classes._formulas(group, columns, units.mass), {"estimates": {}}
    for name in (name for name in OF_DECISIONS[1:] if not np.isnan(values[name])):
        if name in ratios:
            each, steps = units.estimate(lambda sums: sums[0] / sums[1], ratios[name]), pooled
        else:
            each, steps = units.estimate(formulas[name], columns), balanced
        if name == "hamming_loss":
            steps = 1 / (units.cases.sum() * len(actual)), 1 / units.size()
        (each.step, each.unit_step), each.is_of_decisions = steps, True
        found["estimates"][name] = each
        found |= with_ends(name, each.bounded())
    return found


def _of_scores(group):
    areas = pd.DataFrame([classes._areas(group, at) for at in group.held])
    support = group.cases.mass.to_numpy(float) @ group.actual
    return {
        "macro_auc": classes._mean(areas.auc.to_numpy()),
        "weighted_auc": classes._mean(areas.auc.to_numpy(), support),
        "macro_average_precision": classes._mean(areas.average_precision.to_numpy()),
    }


def every_metric(group):
    n, n_excluded = group.counts.values()
    uncertain = [*OF_DECISIONS, "error_rate"]
    found = dict.fromkeys([*uncertain, *ends_of(uncertain), *OF_SCORES, "weighted_auc"], np.nan)
    found |= group.counts | {"excluded_rate": over(n_excluded, n + n_excluded)}
    if group.cases.empty:
        return found
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return merged(found, _of_decisions(group), _of_scores(group) if group.has_scores else {})


def summary_rows(group, ci=False, metric=None, threshold=None):
    every = [*group.counts, *OF_DECISIONS, *OF_SCORES * group.has_scores]
    first = ["n"] if metric else every + ends_of(OF_DECISIONS) * ci
    return [picked(group.every_metric(threshold), first, metric, ci)]


def metrics_rows(group, ci=False, metric=None, threshold=None):
    group = group.at(threshold)
    first = ["class", "support"] if metric else classes.OF_METRICS + ends_of(RATES) * ci
    return [
        picked(
            classes.of_class(group, at, group.actual[:, at], group.predicted[:, at]),
            first,
            metric,
            ci,
        )
        for at in group.held
    ]


def check_rows(group, require, threshold=None):
    return judged(group.every_metric(threshold), require)


def compare_rows(group, metric="exact_match,micro_f1,macro_f1"):
    both = map(every_metric, (group, replace(group, predicted=group.other)))
    return list(comparisons.paired_rows(group, *both, metric))


OF_TAG_GROUP = {
    "summary": summary_rows,
    "metrics": metrics_rows,
    "check": check_rows,
    "compare": compare_rows,
} | {command: classes.OF_CLASS_GROUP[command] for command in classes.AGAINST_THE_REST}
