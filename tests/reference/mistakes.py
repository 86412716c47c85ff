"""The worst wrong cases, by sorting the rows."""

from tests.reference.classes import NUMERAL, ClassGroup
from tests.reference.group import listed


def _tie_breaker(value):
    text = str(value)
    if value is None:
        return (2,)
    return (0, float(text)) if NUMERAL.fullmatch(text) else (1, text.encode())


def _of_two_classes(group, threshold):
    cut = group.sign * (0.5 if threshold is None else threshold) if group.gives_scores else 1
    for at, case in group.cases.iterrows():
        if (case.score >= cut) != case.label:
            classes = ("positive", "negative") if case.label else ("negative", "positive")
            score = group.sign * case.score if group.gives_scores else None
            yield at, case.label, case.score if case.label else -case.score, *classes, score


def _of_several(group):
    names = [*group.classes.names, None]
    for scores, (at, case) in zip(group.scores, group.cases.iterrows(), strict=True):
        if case.actual != case.predicted:
            score = scores[case.actual] if group.has_scores else None
            yield at, 0, score or 0, names[case.actual], names[case.predicted], score


def mistakes_rows(scope, show=None, limit=20, threshold=None):
    group, kinds = scope.read(scope.rows), ([], [])
    is_of_several = isinstance(group, ClassGroup)
    wrong = _of_several(group) if is_of_several else _of_two_classes(group, threshold)
    for at, kind, doubt, actual, predicted, score in wrong:
        row = {name: scope.rows[at][name] for name in listed(show)}
        row |= {"actual": actual, "predicted": predicted}
        kinds[int(kind)].append(((doubt, *map(_tie_breaker, row.values())), row | {"score": score}))
    return [row for each in kinds for _, row in sorted(each, key=lambda pair: pair[0])[:limit]]
