"""The warnings that a command's options, input and result call for."""

from sqlglot import exp

from evalsql._api.store import Stored
from evalsql._commands.analyses import DEFAULT_THRESHOLD, INTERVAL_COLUMNS, Analysis
from evalsql._commands.options import Options
from evalsql._errors import InputError, listed, shown
from evalsql._input.profile import ENOUGH_TO_DOUBT, Profile
from evalsql._sql import composer
from evalsql._sql.dialects import DUCKDB
from evalsql._sql.scan import Scan

_CLEARLY_UNDER_CHANCE = 0.45


def before(analysis: Analysis, options: Options, profile: Profile) -> list[str]:
    warnings = []
    if improper := profile.improper_score(options):
        holds = f"{shown(improper[0])} holds {improper[1]:g}, which is not a probability"
        if analysis.needs_probabilities:
            raise InputError(f"{holds}. Equal-width bins need scores in [0, 1]; use --quantile.")
        if analysis.uses_threshold and not analysis.thresholds:
            warnings.append(
                f"{holds}, so the default threshold of {DEFAULT_THRESHOLD} may not suit it. "
                "Give --threshold."
            )
    has_intervals = analysis.command == "compare" or set(INTERVAL_COLUMNS) & set(analysis.metrics)
    if options.weight is not None and has_intervals:
        warnings.append(
            "Intervals and tests are NULL under --weight. "
            "If each row stands for that many observed cases, give it to --count instead. "
            "--count is not for sampling weights: its intervals would be far too narrow."
        )
    warnings += [
        f"Every score in {shown(name)} is between 0.5 and 1. It may be the confidence in the "
        "predicted class, as PyCaret and Hugging Face write it, and not the positive class's "
        "probability. If so, take 1 - score where the prediction is negative."
        for name in profile.confidences
        if name in options.scores
    ]
    return warnings


def after(analysis: Analysis, options: Options, profile: Profile, stored: Stored) -> list[str]:
    return _about_periods(options, stored) + _about_models(analysis, options, profile, stored)


def _about_periods(options: Options, stored: Stored) -> list[str]:
    if options.every is None:
        return []
    given = {"periods": exp.select("period").from_("result")}
    values = {"step": exp.cast(DUCKDB.value(f"1 {options.every}"), "INTERVAL")}
    select = composer.compose(
        exp.select("absent", "absences"), "absent_periods", DUCKDB, given=given, values=values
    )
    ((absent, count),) = stored.connection.sql(DUCKDB.render(select)).fetchall()
    if not count:
        return []
    more = f" and {count - len(absent):,} more" if count > len(absent) else ""
    return [f"There are no rows for the {options.every} of {', '.join(absent)}{more}."]


def _about_models(
    analysis: Analysis, options: Options, profile: Profile, stored: Stored
) -> list[str]:
    if analysis.command not in ("auc", "summary", "compare", "threshold"):
        return []
    sides: dict[str, exp.Expr]
    if analysis.command == "compare":
        sides = {"auc_a": exp.column("model_a"), "auc_b": exp.column("model_b")}
    else:
        several = len(options.models) > 1
        sides = {"auc": exp.column("model") if several else DUCKDB.value(options.models[0])}
    asked = (
        ["flagging_nobody"] if analysis.command == "threshold" else ["mean_auc", "undefined_aucs"]
    )
    warnings = []
    cases = 0
    for auc, model in sides.items():
        scan = Scan("result_review", DUCKDB, {})
        scan.ask("model", [*asked, "groups", "cases"], auc=exp.column(auc))
        select = scan.select([model]).from_("result").group_by("1").order_by("1")
        for row in stored.connection.sql(DUCKDB.render(select)).fetchall():
            found = scan.findings(row)["model"]
            cases += found["cases"]
            if row[0] in profile.confidences and (found.get("mean_auc") or 0) < 0.5:
                # Swapping the classes would only give another wrong number.
                found["mean_auc"] = None
            warnings += _about_model(shown(row[0]), found, grouped=bool(options.group_names))
    if not cases:
        raise InputError(f"No usable rows: none has a label and all of {listed(options.models)}.")
    return warnings


def _about_model(model: str, found: dict[str, float | None], grouped: bool) -> list[str]:
    def in_groups(name: str) -> str:
        return f" in {found[name]:,} of {found['groups']:,} groups" if grouped else ""

    warnings = []
    auc = found.get("mean_auc")
    if auc is not None and auc < _CLEARLY_UNDER_CHANCE:
        warnings.append(
            f"The AUC of {model} is {auc:.3f}{' on average' if grouped else ''}, so the classes "
            "look swapped. Check --positive, or add --lower-is-positive if low scores "
            "mean positive."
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
