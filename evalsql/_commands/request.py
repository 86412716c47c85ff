"""What one call of a command asks for. A command fills these records in; others read them."""

from dataclasses import dataclass, field
from typing import Any

from evalsql._commands.display import Display
from evalsql._commands.options import Options


@dataclass
class Input:
    """What the command needs of the source, and so what must be checked in it."""

    is_paired: bool = False
    """A row holds the first model's score and one rival's. Otherwise `model` is a key."""
    has_sides: bool = False
    """Each row of a pair comes twice: side 1 has the first model, and side 0 the rival."""
    across: str = ""
    """What becomes of the --across keys: they are `pooled`, `shown` or `sliced`."""
    column_sets: list[list[int]] = field(default_factory=list)
    """For slices, each set of --across columns, by their positions."""
    slots: list[str] = field(default_factory=list)
    """Under --multiclass, the kinds of two-class case to make: see sql/classes/class_slots.sql.

    A command that names none gets each class's score against the rest.
    """
    score_bins: int | None = None
    """How many equal-width bins replace the scores."""
    sorts_scores: bool = False
    ranks_only: bool = False
    """Only the order of the scores matters, not their size."""
    has_direction: bool = True
    """Whether it matters which end of the scores is positive."""
    needs_probabilities: bool = False
    lists_rows: bool = False
    """Rows of the source are the result, so no step may merge them."""
    keeps_all_rows: bool = False
    """Rows with no label or score are part of the result, so it is no error if all are such."""
    awaits_labels: bool = False
    """Only the baseline needs labels. Other rows count without one."""


@dataclass
class Pipeline:
    """Which templates compute the result, and with what."""

    template: str
    """The last step."""
    stand_ins: list[tuple[str, str]] = field(default_factory=list)
    """Steps, each with a template that takes its place and changes what is computed."""
    plans: list[str] = field(default_factory=list)
    """The files in sql/plans that may be used, the preferred first."""
    facts: list[str] = field(default_factory=list)
    """What a plan may take for granted about this call."""
    values: dict[str, Any] = field(default_factory=dict)
    """For the templates' `$name`s."""
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """Small tables for the templates to read."""
    thresholds: list[float] = field(default_factory=list)
    """Those that were given, strictest first."""
    metrics: list[str] = field(default_factory=list)
    """Every metric that is computed, with the ends of intervals."""
    listed: list[str] = field(default_factory=list)
    """Columns that become rows: `$listed_value` is the one that `metric_number` points to."""
    has_places: bool = False
    """Whether the metrics are taken at each `evalsql_place`: a threshold, a top or a bin."""
    by_cluster: bool = False
    """Whether the sums are taken by cluster first, as intervals under weights or clusters need."""
    by_unit: bool = False
    """Whether `measures` also keeps a row for each cluster, with how far that moves each metric."""
    keeps_units: bool = False
    """Whether the template reads those rows."""
    guarded_at: str = "sums"
    """Where a statement that runs without our checks blanks a faulty group: in the step `sums` or
    `running_counts`, in its own `template`, or `nowhere`."""


@dataclass(frozen=True)
class Requirement:
    written: str
    subject: str
    comparison: str
    bound: float


@dataclass
class Output:
    """The result's columns, the order of its rows, and its verdict."""

    columns: list[str]
    """After the keys."""
    types: dict[str, str] = field(default_factory=dict)
    """For a column that is no metric and no double: whole, mass, text or boolean."""
    inner_names: dict[str, str] = field(default_factory=dict)
    """For a column that the steps call by another name, that name."""
    sorted_by: list[str] = field(default_factory=list)
    """The template's columns that order a group's rows, if it has several."""
    lists_categories: bool = False
    """Whether each value of a --category has a row."""
    requirements: list[Requirement] = field(default_factory=list)
    """Of --require, which the last column, `passed`, answers."""
    limits: dict[str, float] = field(default_factory=dict)
    """For each of the template's columns that shows a lack of evidence, the most that passes."""
    left_out_of: dict[str, str] = field(default_factory=dict)
    """For a column that leaves out more rows than the others, the template's share of those."""
    display: Display | None = None
    """In place of the command's."""


@dataclass
class Warnings:
    """What a run should warn of."""

    of_options: list[str] = field(default_factory=list)
    """Messages that follow from the options alone."""
    reviews: list[str] = field(default_factory=list)
    """The names of the reviews to make of the input and the result."""
    columns: list[str] = field(default_factory=list)
    """Hidden columns, which a run fetches for its warnings. Printed SQL has none."""
    passed_on: list[str] = field(default_factory=list)
    """Those of them that the template takes from `measures` as `$notes`."""


@dataclass
class Request:
    pipeline: Pipeline
    output: Output
    input: Input = field(default_factory=Input)
    warnings: Warnings = field(default_factory=Warnings)


def fetch_from_measures(request: Request, columns: list[str]) -> None:
    request.warnings.columns.extend(columns)
    request.warnings.passed_on.extend(columns)


def option_warnings(request: Request, options: Options) -> list[str]:
    """Its own, and those of the shared options that it has no use for."""
    messages = list(request.warnings.of_options)
    is_gate = request.output.requirements or request.output.limits
    if options.cluster is not None and not request.pipeline.by_cluster:
        messages.append("--cluster changes only intervals and tests, and this result has none.")
    if options.max_excluded is not None and not is_gate:
        messages.append("--max-excluded changes only gates. Add --require.")
    if options.has_class_scores and options.predictions and not request.input.slots:
        messages.append("This result comes from the class scores alone, not from --prediction.")
    return messages
