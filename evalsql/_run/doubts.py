"""The warnings that a request's options, input and result call for."""

from collections.abc import Mapping

from sqlglot import exp

from evalsql._checks.profile import ENOUGH_TO_DOUBT, Profile
from evalsql._commands.measuring import CLEARLY_UNDER_CHANCE
from evalsql._commands.options import Options
from evalsql._commands.request import Request, option_warnings
from evalsql._errors import InputError, listed, shown
from evalsql._run.store import Stored
from evalsql._sql.composer import Given
from evalsql._sql.dialects import DUCKDB
from evalsql._sql.scan import Scan, question

_IF_SWAPPED = "Check --positive, or add --lower-is-positive if low scores mean positive."
NO_EVIDENCE = "The gate fails"
NO_ROWS = "There are no rows"
_UNFIT = (
    "is NULL{where}, because its fit did not converge. That happens with one class or one score, "
    "when the scores separate the classes fully, or when many are exactly 0 or 1."
)
_LEFT_OUT = {
    "unpredicted": "Averages of precision leave out classes never predicted{where}: {classes}.",
    "unlabelled": "Averages of recall leave out classes that no label has{where}: {classes}.",
    "unranked": "Averages of areas leave out classes that no label has{where}: {classes}.",
}
_LACKING = {
    "evalsql_left_out": "more than {most:g}% of a group's rows are left out. To allow that, raise "
    "--max-excluded.",
    "evalsql_vanished": "a group has baseline rows and no others. If it is gone for good, leave "
    "it out with --where.",
    "evalsql_unmeasured": "a group has no value. Raise --min-n to pass over small groups, or add "
    "a requirement on groups_undefined.",
}
_MORE_MISSING = (
    "missing_rate is more than {share:g} above the baseline's. To allow that, raise --max-excluded."
)
_NOTED = {
    "slope_unfit": "calibration_slope " + _UNFIT,
    "intercept_unfit": "calibration_intercept " + _UNFIT,
}


def about_input(profile: Profile, missing_numbers: Mapping[str, int]) -> list[str]:
    missing = {name: _left_out(profile, name, "missing") for name in profile.classes}
    parts = [f"{n:,} in {shown(name)}" for name, n in {**missing, **missing_numbers}.items() if n]
    message = (
        "Rows with a missing value are left out and counted in n_excluded: "
        f"{', '.join(parts)}, of {profile.rows:,} rows."
    )
    return [message] * bool(parts) + about_classes(profile)


def _left_out(profile: Profile, name: str, why: str) -> int:
    reason = profile.classes[name].why_left_out
    return sum(each.rows for each in profile.combinations if reason(each.classes[name]) == why)


def about_classes(profile: Profile) -> list[str]:
    messages = list(profile.warnings)
    for name, each in profile.classes.items():
        if each.lookalikes:
            messages.append(
                f"{shown(name)} holds {listed(each.lookalikes)}, read as a class of its own and "
                f"so as negative. If it means {shown(each.positive[0])}, spell them alike."
            )
        if each.other:
            messages.append(
                f"{_left_out(profile, name, 'other'):,} of {profile.rows:,} rows are left out and "
                f"counted in n_excluded, because {shown(name)} is {listed(each.other)}."
            )
    return messages


def about_request(request: Request, options: Options, profile: Profile) -> list[str]:
    warnings = option_warnings(request, options)
    if improper := profile.improper_score(options):
        holds = f"{shown(improper[0])} holds {improper[1]:g}, which is not a probability"
        if request.input.needs_probabilities:
            advice = "Equal-width bins need scores in [0, 1]; use --quantile."
            raise InputError(
                f"{holds}. {'Choose another --metric.' if request.input.masks else advice}"
            )
        if "default_threshold" in request.warnings.reviews:
            lacking = f"{holds}, so it has no default threshold"
            if request.pipeline.template == "confusion":
                raise InputError(f"{lacking}. Give --threshold.")
            lost = "no slice is tested" if request.input.masks else "figures that need one are NULL"
            warnings.append(f"{lacking}, and {lost}. Give --threshold.")
    warnings += [
        f"{shown(name)} holds only 0 and 1. If those are predicted classes, give it to "
        "--prediction, which compares accuracies and not AUCs."
        for name in profile.ungraded
    ]
    warnings += [
        f"Every score in {shown(name)} is between 0.5 and 1. It may be the confidence in the "
        "predicted class, as PyCaret and Hugging Face write it, and not the positive class's "
        "probability. If so, give it to --confidence, with the class in --prediction."
        for name in profile.confidences
        if name in options.scores
    ]
    return warnings


def about_notes(options: Options, stored: Stored) -> list[str]:
    warnings = []
    for note in (each for each in stored.notes if each in _LEFT_OUT):
        noted = stored.with_notes.filter(f"{note} > 0")
        for count, example in (
            noted.order(f"{note} DESC").project(f"{note}, an_{note}").limit(1).fetchall()
        ):
            name = example if isinstance(example, str) else options.classes[int(example) - 1]
            others = f" and {int(count) - 1:,} more" if count > 1 else ""
            where = (
                f", in {len(noted):,} of {len(stored.relation):,} rows"
                if len(stored.relation) > 1
                else ""
            )
            warnings.append(_LEFT_OUT[note].format(classes=shown(name) + others, where=where))
    for note in (each for each in stored.notes if each in _NOTED):
        noted = stored.with_notes.filter(f"{note} > 0")
        if count := len(noted):
            total = len(stored.relation)
            where = f" in {count:,} of {total:,} rows" if count < total else ""
            warnings.append(_NOTED[note].format(where=where))
    return warnings


def about_evidence(request: Request, stored: Stored) -> list[str]:
    """Why rows of a gate fail, whatever their requirements say."""
    warnings = []
    for note, most in request.output.limits.items():
        is_within = DUCKDB.idiom("reaches", DUCKDB.double(most), note)
        if count := len(stored.with_notes.filter(f"NOT {is_within}")):
            is_rise = request.output.inner_names.get(note) == "missing_rise"
            reason = (_MORE_MISSING if is_rise else _LACKING[note]).format(
                most=100 * most, share=most
            )
            total = len(stored.relation)
            where = f" in {count:,} of {total:,} rows" if total > 1 else ""
            warnings.append(f"{NO_EVIDENCE}{where}, because {reason}")
    return warnings


def about_periods(request: Request, options: Options, stored: Stored) -> list[str]:
    # A period may well have no bad slice.
    if options.every is None or "period" not in stored.relation.columns or request.input.masks:
        return []
    periods = {"periods": Given("The result's periods.", {"period": "period"}, "FROM result")}
    sql = question("absent_periods", DUCKDB, periods, step=f"INTERVAL 1 {options.every}")
    ((absent, count),) = stored.connection.sql(sql).fetchall()
    if not count:
        return []
    more = f" and {count - len(absent):,} more" if count > len(absent) else ""
    return [f"{NO_ROWS} for the {options.every} of {', '.join(absent)}{more}."]


def about_models(request: Request, options: Options, profile: Profile, stored: Stored) -> list[str]:
    model = exp.column("model") if len(options.models) > 1 else DUCKDB.value(options.models[0])
    of_aucs = ["mean_auc", "undefined_aucs"]
    # For each doubt: the column of AUCs, the model that it is of, and what to ask about them.
    reviews: dict[str, list[tuple[str, exp.Expr, list[str]]]] = {
        "auc": [("auc", model, of_aucs)],
        "paired_auc": [(f"auc_{side}", exp.column(f"model_{side}"), of_aucs) for side in "ab"],
        "flagging_nobody": [("threshold", model, ["flagging_nobody"])],
    }
    warnings, cases = [], []
    for auc, name, asked in (
        each for doubt in request.warnings.reviews for each in reviews.get(doubt, [])
    ):
        scan = Scan("result_review", DUCKDB, {})
        scan.ask("model", [*asked, "groups", "cases"], auc=exp.column(auc))
        select = scan.select([name]).from_("result").group_by("1").order_by("1")
        for row in stored.connection.sql(DUCKDB.render(select)).fetchall():
            found = scan.findings(row)["model"]
            cases.append(found["cases"])
            if row[0] in profile.confidences and (found.get("mean_auc") or 0) < 0.5:
                # Swapping the classes would only give another wrong number.
                found["mean_auc"] = None
            warnings += _about_model(shown(row[0]), found, options)
    if cases and not any(cases):
        raise InputError(f"No usable rows: none has a label and all of {listed(options.models)}.")
    if "evalsql_lead" in stored.notes:
        scan = Scan("result_review", DUCKDB, {})
        scan.ask("model", ["summed_lead"])
        select = scan.select([model]).from_("result").group_by("1").order_by("1")
        warnings += [
            f"{shown(name)} puts the positives behind the negatives, so the classes look swapped. "
            + _IF_SWAPPED
            for name, lead in stored.connection.sql(DUCKDB.render(select)).fetchall()
            if (lead or 0) < 0 and name not in profile.confidences
        ]
    return warnings


def _about_model(model: str, found: dict[str, float | None], options: Options) -> list[str]:
    grouped = bool(options.group_names) or options.multiclass
    advice = "Check their order in --classes." if options.multiclass else _IF_SWAPPED

    def in_groups(name: str) -> str:
        return f" in {found[name]:,} of {found['groups']:,} groups" if grouped else ""

    warnings = []
    auc = found.get("mean_auc")
    if auc is not None and auc < CLEARLY_UNDER_CHANCE:
        warnings.append(
            f"The AUC of {model} is {auc:.3f}{' on average' if grouped else ''}, so the classes "
            f"look swapped. {advice}"
        )
    if auc is not None and auc > 1 - 1e-12 and (found["cases"] or 0) >= ENOUGH_TO_DOUBT:
        warnings.append(
            f"The AUC of {model} is exactly 1. Check that --label names the true outcome, "
            "and not the model's own prediction."
        )
    if found.get("undefined_aucs"):
        warnings.append(
            f"The AUC of {model} is NULL{in_groups('undefined_aucs')}, "
            "because it needs both positives and negatives."
        )
    if found.get("flagging_nobody"):
        warnings.append(
            f"No threshold of {model} qualifies, or beats flagging nobody"
            f"{in_groups('flagging_nobody')}: threshold is NULL, and nothing is flagged."
        )
    return warnings
