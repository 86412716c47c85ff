"""Chooses which file stands for each step. Every choice gives the same answer."""

from evalsql._commands.analyses import COUNTS_STEP, Analysis
from evalsql._commands.options import Options
from evalsql._input.labels import USUAL, spelling
from evalsql._input.profile import Profile
from evalsql._sql.composer import Plan
from evalsql._sql.dialects import Dialect

# Sorting all rows beats hashing once more than this share of them have a score of their own.
_SORT_ABOVE = 0.08


def choose(analysis: Analysis, options: Options, dialect: Dialect, profile: Profile | None) -> Plan:
    """Outermost first: two stand-ins for one step are stacked."""
    files = []
    if analysis.quantile:
        files.append("score_bins.quantile")
    if len(analysis.thresholds) > 1:
        files += _for_thresholds(options, dialect)
    if analysis.bins_scores:
        files += ["predictions.narrowed"] if _bins_fit_16_bits(analysis, options, profile) else []
        files.append("predictions.binned")
    elif dialect.distributed:
        files.append("running_counts.ranged")
    if profile is None:
        files.append("predictions.guarded")
    if profile and profile.distinct_scores is not None:
        scores = analysis.bins if analysis.bins_scores else profile.distinct_scores
        sorts = (scores or 1) * profile.groups(options) > _SORT_ABOVE * profile.rows
        files += _for_duckdb(analysis, options, sorts and not analysis.bins_scores)
    plan = [(file.partition(".")[0], file) for file in files]
    return [*plan, ("counts", COUNTS_STEP.get(analysis.command, ""))]


def _for_thresholds(options: Options, dialect: Dialect) -> list[str]:
    """Other engines pair every case with every threshold."""
    if dialect.name == "duckdb":
        is_plain = not (options.weight or options.count or options.predictions)
        return ["cases.histogram"] if is_plain else ["cases.banded", "bands.joined"]
    if "band_of" in dialect.macros:
        return ["cases.banded", "bands.searched"]
    return ["cases.banded"] if dialect.name in ("sqlite", "mysql") else []


def _bins_fit_16_bits(analysis: Analysis, options: Options, profile: Profile | None) -> bool:
    """An infinite score has a bin of its own, beyond the others."""
    if profile is None or profile.distinct_scores is None:
        return False
    return (analysis.bins or 0) <= 2**16 and not any(map(profile.holds_infinity, options.scores))


def _for_duckdb(analysis: Analysis, options: Options, sorts: bool) -> list[str]:
    equal_weights = options.weight is None and options.count is None
    paired = analysis.command == "compare"
    one_group = not options.group_names and len(options.models) == 1 + paired
    if paired:
        if one_group and not sorts:
            return ["placements.joined"]
        return ["placements.ranked"] if equal_weights else []
    if not sorts:
        return ["cases.counted"] if equal_weights else []
    files = ["running_counts.streamed"] if one_group else []
    if equal_weights:
        files.append("score_sums.midranks" if analysis.is_plain_auc else "segments.ranked")
    return files


def sorts_rows(plan: Plan) -> bool:
    return any(file.endswith(("ranked", "midranks")) for _, file in plan)


def faults(analysis: Analysis, options: Options) -> list[str]:
    """The columns of sql/steps/faults.sql that apply, for SQL that runs without our checks."""
    two_classes = options.negative is None and not options.one_vs_rest
    is_unusual = options.positive is not None and spelling(options.positive) not in USUAL
    applies = {
        "third_label": two_classes,
        "unusual_label": options.positive is None,
        # A table of yes and no may well hold no yes, but any other name is likely misspelt.
        "unknown_positive": options.one_vs_rest or (two_classes and is_unusual),
        "unknown_class": options.negative is not None,
        "third_prediction": two_classes and bool(options.predictions),
        "unknown_predictions": options.one_vs_rest and bool(options.predictions),
        "bad_weight": options.weight is not None,
        "bad_count": options.count is not None,
        "not_probability": analysis.needs_probabilities,
    }
    return [fault for fault, it_does in applies.items() if it_does]
