"""The findings about change: when, in which group, and which periods cannot be judged yet."""

from evalsql._commands.options import Options
from evalsql._report.baseline import MOVED
from evalsql._report.figures import Change, Departures, Figures, Gaps, Model, Row
from evalsql._report.wording import (
    NAMES,
    capitalized,
    group_name,
    in_a_sentence,
    percent,
    periods_text,
    text,
    with_interval,
)


def late(figures: Figures) -> str:
    periods, options = figures.late, figures.options
    if not periods:
        return ""
    lacking = "no label or no scores" if options.has_class_scores else "no label"
    them = "it" if len(periods) == 1 else "them"
    return (
        f"Many rows of {periods_text(periods, options.every)} have {lacking}. One class may be "
        f"labelled first, so no other finding rests on {them}. The figures below include {them}."
    )


def before_labels(model: Model, figures: Figures) -> str:
    """What the scores alone say of the rows that wait for their labels."""
    newest, every = figures.late[-1:], figures.options.every
    rows = [row for row in model.expected if not newest or row["period"] in newest]
    where = f"In {periods_text(newest, every)}" if newest else "Outside the baseline"
    parts = [
        f"{in_a_sentence(row['metric'])} {with_interval(row, 'expected')}"
        + f", where the labels so far give {text(row, 'observed')}" * (row["observed"] is not None)
        for row in rows[:2]
        if row["expected"] is not None
    ]
    sentence = f"{where}, the scores lead one to expect {'; and '.join(parts)}." if parts else ""
    periods = model.change.periods if model.change else None
    if moved := [
        row for row in (periods.moved if periods else []) if row["period"] in figures.late
    ]:
        sentence += f" The scores have shifted in {_shifted(moved, every)}."
    return sentence.strip()


def _shifted(moved: list[Row], every: str | None) -> str:
    size = "PSI" if len(moved) == 1 else "PSI up to"
    periods = periods_text([row["period"] for row in moved], every)
    return f"{periods} ({size} {text(moved[0], 'evalsql_psi')})"


def when(model: Model, options: Options) -> str:
    if model.periods is None:
        return ""
    every, within = options.every, model.periods.departures
    median = f"the median {every}"
    if model.change is None or model.change.departures is None:
        return _departures(within, median, every)
    sentence = _departures(model.change.departures, "the baseline", every)
    if within.periods:
        sentence += (
            f" The baseline is itself uneven. {_departures(within, f'its median {every}', every)}"
        )
    return sentence.strip()


def _departures(found: Departures, reference: str, every: str | None) -> str:
    driver = found.driver
    if not found.tried:
        return ""
    if not found.periods and driver is None:
        which = f"None of {found.tried:,} {every}s differs"
        which = which if found.tried > 1 else f"The one {every} that can be tested does not differ"
        return f"{which} from {reference} by more than chance could explain."
    if not found.periods and driver:
        return (
            f"No {every} as a whole differs clearly from {reference}, but "
            f"{group_name(driver['evalsql_group'])} does in "
            f"{periods_text([driver['period']], every)}: its {_against([driver])}."
        )
    named = capitalized(periods_text(found.periods, every))
    if len(found.periods) == 1:
        sentence = f"{named} differs from {reference}: {_against(found.gaps)}."
    else:
        clearest = periods_text(found.periods[:1], every)
        sentence = f"{named} differ from {reference}. In {clearest}, {_against(found.gaps)}."
    if driver is None:
        return sentence + " No group alone shows that clearly." * (found.groups_tried > 1)
    name, tried = group_name(driver["evalsql_group"]), found.groups_tried
    who = f"Of {tried} groups, only {name} shows that clearly"
    if found.groups_clear > 1:
        who = f"{found.groups_clear} of {tried} groups show that, most clearly {name}"
    return f"{sentence} {who}: its {_against([driver])}."


def _against(gaps: list[Row]) -> str:
    return "; ".join(
        f"{in_a_sentence(gap['metric'])} is {text(gap, 'value')} "
        f"against {text(gap, 'baseline_value')}"
        for gap in sorted(gaps, key=lambda gap: list(NAMES).index(gap["metric"]))
    )


def baseline(model: Model, options: Options) -> str:
    change = model.change
    if change is None:
        return ""
    if gap := change.lacks_labels:
        return (
            f"The other rows are not judged, because {percent(gap['value'])} of them are left out, "
            f"against {percent(gap['baseline_value'])} of the baseline, and one class may be "
            f"labelled first. {_drift(change, options)}"
        ).strip()
    sentences = [_of_all(change, options)]
    if change.groups and change.groups.clear:
        sentences.append(_of_groups(change.groups))
    if change.vanished and change.vanished.rows:
        (largest,), total = change.vanished
        name = group_name(largest["evalsql_group"]) + f" and {total - 1:,} more" * (total > 1)
        sentences.append(f"There are no usable cases outside the baseline for {name}.")
    return " ".join([*sentences, _drift(change, options)]).strip()


def _of_all(change: Change, options: Options) -> str:
    if change.overall.clear:
        return f"Outside the baseline, {_against(change.overall.clear)}."
    gaps = change.overall.shown.rows[0]["evalsql_gaps"].values()
    if all(gap["diff_low"] is None for gap in gaps):
        return "The other rows cannot be tested against the baseline."
    found = change.departures or Departures(0)
    if periods := found.periods or ([found.driver["period"]] if found.driver else []):
        named = periods_text(periods, options.every)
        return f"Taken together, the other rows hide the change in {named}."
    if change.groups and change.groups.clear:
        return "Taken together, the other rows hide how their groups differ."
    return "Taken together, the other rows differ by no more than chance could explain."


def _of_groups(groups: Gaps) -> str:
    first = groups.clear[0]
    gaps = [gap for gap in groups.clear if gap["evalsql_key"] == first["evalsql_key"]]
    others = len({gap["evalsql_key"] for gap in groups.clear}) - 1
    reference = "its own baseline rows" if first["evalsql_is_own"] else "all baseline rows"
    more = f" {others:,} more group{'s differ' if others > 1 else ' differs'} too." * (others > 0)
    return f"For {group_name(first['evalsql_group'])}, beside {reference}, {_against(gaps)}.{more}"


def _drift(change: Change, options: Options) -> str:
    (row,) = change.overall.shown.rows
    if row.get("evalsql_psi") is None:
        return ""
    side = "at or above" if row["evalsql_psi"] >= MOVED else "under"
    sentence = f"The scores' PSI is {text(row, 'evalsql_psi')}, {side} the usual limit of {MOVED}"
    if row["evalsql_psi"] >= MOVED and row["evalsql_is_noise"]:
        sentence += ", though chance can give that much in so few cases"
    parts = []
    if dated := [
        each for each in (change.periods.moved if change.periods else []) if each["period"]
    ]:
        parts.append(f"in {_shifted(dated, options.every)}")
    if change.groups and (moved := change.groups.moved):
        more = f" and {len(moved) - 1:,} more" * (len(moved) > 1)
        name = group_name(moved[0]["evalsql_group"])
        parts.append(f"for {name} (PSI {text(moved[0], 'evalsql_psi')}){more}")
    return sentence + (f". They have shifted {', and '.join(parts)}." if parts else ".")
