"""The sentences at the top of a report, by fixed rules.

A rule claims a difference only where an interval or a test shows it, after allowing for how many
groups, bins or pairs were looked at. Where none shows, it says that, and never that there is none.
"""

from evalsql._commands.options import Options
from evalsql._output.view import key_text, visible
from evalsql._report.figures import Figures, Groups, Model, Row
from evalsql._report.groups import FEWEST
from evalsql._report.wording import NAMES, group_name, interval, percent, text
from evalsql._statement.parameters import critical_value

_MOVED = 0.1
"""The PSI that is commonly read as a shift."""


def findings(figures: Figures) -> dict[str, list[tuple[str, str]]]:
    """By topic: the model that each is about, if there are several, and the text."""
    options, models = figures.options, figures.models

    def each(sentences: list[str]) -> list[tuple[str, str]]:
        names = [model.name if len(models) > 1 else "" for model in models]
        if len(set(sentences)) == 1:
            return [("", sentences[0])] if sentences[0] else []
        return [pair for pair in zip(names, sentences, strict=True) if pair[1]]

    pairs = figures.comparison
    topics = {
        "Ranking": each([_ranking(model) for model in models]),
        "Decisions": each([_decisions(model) for model in models]),
        "Difference": [("", _difference(row, len(pairs), options.level)) for row in pairs],
        "Calibration": each([_calibration(model, options) for model in models]),
        "Weakest": each([_weakest(model, options) for model in models]),
        "Baseline": each([_change(model, options.level) for model in models]),
    }
    return {topic: sentences for topic, sentences in topics.items() if sentences}


def _with_interval(row: Row, column: str, stem: str = "") -> str:
    ends = interval(row, stem or column)
    return text(row, column) + (f" ({ends})" if ends else "")


def _widened(row: Row, column: str, stem: str, tries: int, level: float) -> tuple[float, float]:
    """About the interval that holds for all of the tries at once, by Bonferroni's rule."""
    value, low, high = row[column], row[f"{stem}_low"], row[f"{stem}_high"]
    if low is None or high is None:
        return -float("inf"), float("inf")
    factor = critical_value(1 - (1 - level) / tries) / critical_value(level)
    return value - factor * (value - low), value + factor * (high - value)


def _has_enough(row: Row) -> bool:
    rarer, both = min(row["positives"], row["negatives"]), row["positives"] + row["negatives"]
    return bool(row["auc_low"] is not None and row["n"] * rarer >= FEWEST * both)


def _ranking(model: Model) -> str:
    row = model.summary
    if row.get("macro_auc") is not None:
        return f"With each class against the rest, the mean AUC is {text(row, 'macro_auc')}."
    if model.threshold is None:
        return ""
    if row["auc"] is None:
        return "The AUC is undefined, because it needs both positives and negatives."
    if not _has_enough(row):
        return f"The AUC is {text(row, 'auc')}, from too few cases to judge by."
    auc = f"AUC {_with_interval(row, 'auc')}"
    if row["auc_high"] < 0.5:
        return f"It ranks worse than chance: {auc}."
    if row["auc_low"] <= 0.5:
        return f"These cases do not show that it ranks better than chance: {auc}."
    return f"It ranks a positive ahead of a negative in {percent(row['auc'])} of pairs: {auc}."


def _decisions(model: Model) -> str:
    row = model.summary
    if model.classes:
        return f"It gives the right class to {percent(row['accuracy'])} of the cases."
    subject = "It" if model.threshold is None else f"At the threshold {text(row, 'threshold')}, it"
    if row["precision"] is None:
        return f"{subject} flags no case."
    finds = "" if row["recall"] is None else f" and finds {percent(row['recall'])} of the positives"
    return (
        f"{subject} flags {percent(row['flag_rate'])} of the cases{finds}; "
        f"{percent(row['precision'])} of its flags are right."
    )


def _difference(row: Row, pairs: int, level: float) -> str:
    metric, does = (
        ("auc", "ranks better") if "auc_diff" in row else ("accuracy", "is more accurate")
    )
    a, b, diff = visible(row["model_a"]), visible(row["model_b"]), row[f"{metric}_diff"]
    if row["p_value"] is None or diff is None:
        return f"The difference between {a} and {b} cannot be tested on these cases."
    p = f"p {'' if row['p_value'] < 0.001 else '= '}{text(row, 'p_value')}"
    size = f"{text({'diff': abs(diff)}, 'diff')} in {'AUC' if metric == 'auc' else metric}"
    if row["p_value"] * pairs < 1 - level:
        better, worse = (a, b) if diff > 0 else (b, a)
        return f"{better} {does} than {worse}, by {size}. That is unlikely to be chance ({p})."
    allowing = f", one of {pairs} tests" if row["p_value"] < 1 - level else ""
    return f"{a} and {b} differ by {size}, which could be chance ({p}{allowing})."


def _calibration(model: Model, options: Options) -> str:
    row, bins = model.summary, model.calibration
    if model.threshold is None:
        return ""
    if not bins:
        return "The scores are not probabilities of a positive, so calibration is not judged."
    total = (
        f"{text(row, 'expected')} positives where there are {text(row, 'positives')} "
        f"(observed over expected {text(row, 'oe_ratio')})"
    )
    low, high = _widened(row, "prevalence", "prevalence", 1, options.level)
    if not low <= row["mean_score"] <= high:
        side = "high" if row["mean_score"] > high else "low"
        return f"The scores are too {side} on average: they predict {total}."
    ends = [_widened(b, "observed_rate", "observed_rate", len(bins), options.level) for b in bins]
    off = sum(not lo <= b["mean_score"] <= hi for b, (lo, hi) in zip(bins, ends, strict=True))
    if off:
        return f"The scores predict {total}, but are off in {off} of {len(bins)} bins."
    return f"The scores predict {total}. No bin is off by more than chance could explain."


def _weakest(model: Model, options: Options) -> str:
    sentences = _weakest_class(model) if model.classes else []
    if model.groups and model.groups.shown.total > 1:
        found = _weakest_group(model, model.groups, options) + _rate_gaps(model.groups, options)
        found = found or _worst_slice(model.groups, options.level)
        sentences += found or ["No group stands out by more than chance could explain."]
    return " ".join(sentences)


def _weakest_class(model: Model) -> list[str]:
    rows = model.classes.rows if model.classes else []
    if not model.confusions:
        return []
    weakest, top = rows[0], model.confusions[0]
    said = top["predicted"]
    mistake = "left unanswered" if said is None else f"taken for {key_text(said)}"
    return [
        f"The evidence of low recall is strongest for the class {key_text(weakest['class'])}: "
        f"{_with_interval(weakest, 'recall')}. The largest confusion is "
        f"{key_text(top['actual'])} {mistake} "
        f"({text(top, 'n')} cases)."
    ]


def _named(row: Row, options: Options) -> str:
    return group_name({key: row[key] for key in options.by})


def _weakest_group(model: Model, groups: Groups, options: Options) -> list[str]:
    metric = "accuracy" if options.multiclass else "auc"
    rows, total = groups.shown
    for row in (each for each in rows if each.get("evalsql_enough", True)):
        if _widened(row, metric, metric, total, options.level)[1] < model.summary[metric]:
            return [
                f"{NAMES[metric]} is {_with_interval(row, metric)} for {_named(row, options)}, "
                f"against {text(model.summary, metric)} overall."
            ]
    return []


def _rate_gaps(groups: Groups, options: Options) -> list[str]:
    sentences = []
    for rate, (high, low) in groups.extremes.items():
        ends = [_widened(row, rate, rate, groups.shown.total, options.level) for row in (high, low)]
        if ends[0][0] > ends[1][1]:
            worse, better = (high, low) if rate == "fpr" else (low, high)
            sentences.append(
                f"{NAMES[rate]} is {text(worse, rate)} for {_named(worse, options)}, "
                f"against {text(better, rate)} for {_named(better, options)}."
            )
    return sentences


def _worst_slice(groups: Groups, level: float) -> list[str]:
    return [
        f"The error rate is {text(row, 'value')} for {group_name(row['parts'])}, "
        f"against {text(row, 'rest_value')} elsewhere."
        for row in groups.slices or []
        if row["p_value"] < 1 - level
    ][:1]


def _change(model: Model, level: float) -> str:
    if not model.change:
        return ""
    row = model.change.overall
    gaps = {name: gap for name, gap in row["evalsql_gaps"].items() if gap["diff_low"] is not None}
    ends = {name: _widened(gap, "diff", "diff", len(gaps), level) for name, gap in gaps.items()}
    moved = [
        f"{NAMES[name] if name == 'auc' else NAMES[name].lower()} is {text(gaps[name], 'value')} "
        f"against {text(gaps[name], 'baseline_value')}"
        for name, (low, high) in ends.items()
        if low > 0 or high < 0
    ]
    sentence = "The other rows cannot be tested against the baseline."
    if moved:
        sentence = f"Outside the baseline, {'; '.join(moved)}."
    elif gaps:
        sentence = "Taken together, the other rows differ by no more than chance could explain."
    if row.get("psi") is not None:
        side = "at or above" if row["psi"] >= _MOVED else "under"
        sentence += f" The scores' PSI is {text(row, 'psi')}, {side} the usual limit of {_MOVED}."
    return sentence
