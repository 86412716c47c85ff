"""What a command is. The command line, dbt, the terminal and the tests all read these records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from evalsql._commands.option import Option, checked
from evalsql._commands.options import Options
from evalsql._errors import OptionError


class Shape(StrEnum):
    """What a row of the first step holds."""

    ONE_MODEL = "one model"
    """A label and a score. Several models are told apart by the key `model`."""
    PAIR = "pair"
    """A label, the first model's score, and one rival's."""


@dataclass(frozen=True)
class Requirement:
    written: str
    subject: str
    comparison: str
    bound: float


@dataclass(frozen=True)
class Request:
    """What one call of a command asks of the statement."""

    template: str
    columns: list[str]
    """The result's, after the keys."""
    shape: Shape = Shape.ONE_MODEL
    is_ordered: bool = False
    """Whether a group has several rows, which the template orders by `evalsql_place`."""
    across: str = ""
    """What becomes of the --across keys: they are `pooled`, `shown` or `sliced`."""
    masks: list[list[int]] = field(default_factory=list)
    """For slices, each set of --across columns, by their positions."""
    requirements: list[Requirement] = field(default_factory=list)
    """Of --require, which the last column, `passed`, answers."""
    limits: dict[str, float] = field(default_factory=dict)
    """For each of the template's columns that shows a lack of evidence, the most that passes."""
    has_places: bool = False
    """Whether the metrics are taken at each `evalsql_place`: a threshold, a top or a bin."""
    by_cluster: bool = False
    """Whether the sums are taken by cluster first, as intervals under weights or clusters need."""
    types: dict[str, str] = field(default_factory=dict)
    """For a column that is no metric and no double: whole, mass, text or boolean."""
    sources: dict[str, str] = field(default_factory=dict)
    """For a column that the steps call by another name, that name."""
    slots: list[str] = field(default_factory=list)
    """Under --multiclass, those of sql/classes/class_slots.sql. With none, it is `ranked`."""
    look: "Look | None" = None
    """In place of the command's."""
    sorted_by: list[str] = field(default_factory=list)
    """The template's columns that order a group's rows, in place of `evalsql_place`."""
    steps: list[tuple[str, str]] = field(default_factory=list)
    """Steps, each with a template that takes its place and changes what is computed."""
    plans: list[str] = field(default_factory=list)
    """The files in sql/plans that may be used, the preferred first."""
    facts: list[str] = field(default_factory=list)
    """What a plan may take for granted about this call."""
    values: dict[str, Any] = field(default_factory=dict)
    """For the templates' `$name`s."""
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """Small tables for the templates to read."""
    listed: list[str] = field(default_factory=list)
    """Columns that become rows: `$listed_value` is the one that `metric_number` points to."""
    measured: list[str] = field(default_factory=list)
    """Every metric that is computed, with the ends of intervals."""
    thresholds: list[float] = field(default_factory=list)
    """Those that were given, strictest first."""
    score_bins: int | None = None
    """How many equal-width bins replace the scores."""
    ranks_only: bool = False
    """Only the order of the scores matters, not their size."""
    has_direction: bool = True
    """Whether it matters which end of the scores is positive."""
    needs_probabilities: bool = False
    guarded_at: str = "sums"
    """Where a statement that runs without our checks blanks a faulty group: in the step `sums` or
    `running_counts`, in its own `template`, or `nowhere`."""
    keeps_all_rows: bool = False
    """Even those with no label or score, so that none is no error."""
    doubts: list[str] = field(default_factory=list)
    """What to look for and warn of: see _run/doubts.py."""
    notes: list[str] = field(default_factory=list)
    """Columns that a run also fetches, for its warnings, and never shows."""
    last_notes: list[str] = field(default_factory=list)
    """Those of the notes that the template works out itself, and that `$notes` leaves out."""
    remarks: list[str] = field(default_factory=list)
    """Warnings that follow from the options alone."""


@dataclass(frozen=True)
class Look:
    """How a result is shown."""

    main: str = ""
    """The columns to keep when a table does not fit, the most wanted first."""
    paragraphs: str = ""
    """If given, a single row is shown as a card, with a paragraph starting at each of these."""
    form: str = "table"
    """Or `matrix`, `class_matrix`, `class_table` or `slices`."""
    chart: str = ""
    """Its name in _output/charts/plots.py."""
    kept: str = ""
    """The columns that a table keeps at any width, as it does the keys and `n`."""
    takes_metric: bool = False
    """Whether --metric chooses the columns."""


class Question(StrEnum):
    """What a command answers. --help has them in this order."""

    QUALITY = "How good is the model?"
    DECISIONS = "Which threshold, and what happens there?"
    SCORES = "What do the scores mean?"
    RELEASE = "Is it better, and may it ship?"
    WEAKNESS = "Where and when does it do worse?"
    SHARING = "What can I share or keep?"


@dataclass(frozen=True)
class Command:
    name: str
    about: str
    example: str
    options: Sequence[Option]
    prepare: Callable[..., Request]
    """Takes the shared options, then its own by name."""
    look: Look
    streams: bool = False
    """Its result may be as long as its input, so a file is written without keeping it."""
    gives_rows: bool = True
    reads_labels: bool = True
    answers: Question = Question.SHARING


COMMANDS: dict[str, Command] = {}

Prepare = Callable[..., Request]


def command(
    example: str, options: Sequence[Option] = (), look: Look | None = None, **traits: Any
) -> Callable[[Prepare], Prepare]:
    """Make the record of a command from the function that prepares it, which gives its name."""

    def register(prepare: Prepare) -> Prepare:
        name, about = prepare.__name__, prepare.__doc__ or ""
        COMMANDS[name] = Command(name, about, example, options, prepare, look or Look(), **traits)
        return prepare

    return register


def own_options(options: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    return {option.name: checked(option, given.get(option.name)) for option in options}


def with_last_notes(request: Request, names: list[str]) -> Request:
    return replace(request, notes=request.notes + names, last_notes=request.last_notes + names)


def remarks_on(request: Request, options: Options) -> list[str]:
    remarks = list(request.remarks)
    if options.cluster is not None and not request.by_cluster:
        remarks.append("--cluster changes only intervals and tests, and this result has none.")
    if options.max_excluded is not None and not (request.requirements or request.limits):
        remarks.append("--max-excluded changes only gates. Add --require.")
    if options.has_class_scores and options.predictions and not request.slots:
        remarks.append("This result comes from the class scores alone, not from --prediction.")
    return remarks


def need_scores(name: str, options: Options) -> None:
    if options.predictions and not options.multiclass:
        raise OptionError(f"{name} needs --score. A --prediction has no scores to rank.")
