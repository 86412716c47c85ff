"""The faults that a statement looks for itself, when it runs without our input checks."""

from evalsql._commands.options import Options
from evalsql._commands.record import Request
from evalsql._commands.words import USUAL, word_of


def faults_of(options: Options, needs_probabilities: bool) -> dict[str, str]:
    """The columns of sql/steps/faults.sql that apply, each with what it means."""
    two_classes = options.negative is None and not options.one_vs_rest
    # A table of yes and no may well hold no yes, but any other name is likely misspelt.
    is_unusual = options.positive is not None and word_of(options.positive) not in USUAL
    faults = [
        ("third_label", two_classes, "There are two or more labels besides the positive one."),
        ("unusual_label", options.positive is None, "A label is not 1, 0 or -1. Give positive."),
        (
            "unknown_positive",
            options.one_vs_rest or (two_classes and is_unusual),
            "No row has the positive label.",
        ),
        (
            "unknown_class",
            options.negative is not None,
            "There are other labels, and no row has the positive or the negative one.",
        ),
        (
            "third_prediction",
            two_classes and (options.predictions or options.confidence),
            "Some predicted classes are not among the labels.",
        ),
        (
            "unknown_predictions",
            options.one_vs_rest and options.predictions,
            "No prediction is the positive class, and none is right.",
        ),
        (
            "bad_weight",
            options.weight,
            "A weight is negative, or the largest is not between 1e-50 and 1e50.",
        ),
        ("bad_count", options.count, "A count is negative, above 1e15 or not whole."),
        (
            "not_probability",
            needs_probabilities or options.confidence,
            "A score is outside [0, 1].",
        ),
        ("repeated_key", options.labels is not None, "A key is in the labels more than once."),
    ]
    faults = faults if options.reads_labels else faults[6:]
    return {fault: meaning for fault, applies, meaning in faults if applies}


def valid_predictions(options: Options) -> Request:
    """For the dbt test of that name: a row for each fault."""
    faults = faults_of(options, False)
    faults["no_usable_rows"] = "No row has a label, a score and some weight."
    rows = [{"metric_number": at + 1, "problem": text} for at, text in enumerate(faults.values())]
    return Request(
        "problems",
        ["problem"],
        tables={"possible_problems": rows},
        listed=list(faults),
        ranks_only=True,
        is_about_groups=False,
    )
