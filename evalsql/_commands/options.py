"""The options that every command shares, each declared once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, NamedTuple

from evalsql._commands.option_values import Option, checked
from evalsql._commands.time_zones import check_zone
from evalsql._commands.words import class_name, word_of, words_of
from evalsql._errors import OptionError, shown

PERIODS = ("hour", "day", "week", "month", "quarter", "year")
MAX_CLASSES = 10_000
IS_BASELINE = "evalsql_is_baseline"
"""The derived column that --baseline stands for."""


class Role(StrEnum):
    CLASS = "class"
    NUMBER = "number"
    CLASS_SCORE = "class score"
    """These go by the name of their class."""
    KEY = "key"
    TIME = "time"


class Wanted(NamedTuple):
    """A column of the user's, and what it is read as."""

    role: Role
    name: str
    flag: str


def _option(panel: str, kind: str, help: str, name: str = "", **more: Any) -> Any:
    metavar = {"column": "COL", "label": "V"}.get(kind, "")
    usual = {"metavar": metavar, "default": False if kind == "switch" else None}
    return field(metadata={"option": Option(name, kind, help, panel=panel, **usual | more)})


@dataclass(frozen=True)
class Options:
    label: str = _option("Columns", "column", "The true class.", default="label")
    scores: list[str] = _option(
        "Columns", "column", "A probability or rating. Default: score.", "score", repeats=True
    )
    predictions: list[str] = _option(
        "Columns", "column", "A predicted class, in place of a score.", "prediction", repeats=True
    )
    positive: Any = _option("Classes", "label", "The positive label; 0/1, yes/no need none.")
    negative: Any = _option("Classes", "label", "The negative label; others are left out.")
    one_vs_rest: bool = _option("Classes", "switch", "Every other label is negative.")
    lower_is_positive: bool = _option("Classes", "switch", "Flag score <= threshold.")
    weight: str | None = _option("Columns", "column", "Importance or sampling weights.")
    count: str | None = _option("Columns", "column", "How many cases a row stands for.")
    by: list[str] = _option("Rows", "column", "One result per group.", repeats=True)
    time: str | None = _option("Rows", "column", "A date or timestamp, for one result per period.")
    every: str | None = _option(
        "Rows",
        "choice",
        "hour, day, week, month, quarter or year.",
        metavar="PERIOD",
        choices=PERIODS,
    )
    filters: list[str] = _option(
        "Rows", "text", "A row filter; all must hold.", "where", metavar="SQL", repeats=True
    )
    level: float = _option(
        "Output", "number", "The confidence level of every interval.", metavar="P", default=0.95
    )
    labels: Any = _option(
        "Labels elsewhere",
        "source",
        "A second file or table, which has the label.",
        metavar="SOURCE",
    )
    on: list[str] = _option(
        "Labels elsewhere",
        "column",
        "The key that joins the two; a=b where its names differ.",
        repeats=True,
    )
    unlabelled: str | None = _option(
        "Labels elsewhere",
        "choice",
        "Take a prediction with no label as negative.",
        metavar="negative",
        choices=("negative",),
    )
    confidence: str | None = _option(
        "Columns", "column", "The confidence in the class of --prediction."
    )
    derived: list[str] = _option(
        "Columns",
        "text",
        "A derived column, for any option to name.",
        "column",
        metavar="NAME=SQL",
        repeats=True,
    )
    classes: list[str] = _option(
        "Classes",
        "words",
        "The classes in order, or `labels` for those that the labels have.",
        metavar="A,B,C",
        repeats=True,
    )
    cluster: str | None = _option(
        "Columns",
        "column",
        "Rows that share it, such as a customer's, are not independent.",
    )
    multiclass: bool = _option("Classes", "switch", "Evaluate any number of classes.")
    class_score: str | None = _option(
        "Columns", "text", "A score per class, such as 'p_*'.", metavar="PATTERN"
    )
    total: bool = _option("Rows", "switch", "Add rows for all --by groups together.")
    max_excluded: float | None = _option(
        "Output",
        "number",
        "The share of a group's rows that a gate lets be left out. Default: 0.2.",
        metavar="SHARE",
        low=0,
        high=1,
    )
    timezone: str | None = _option(
        "Rows", "text", "Of the periods, such as Europe/Berlin. Default: UTC.", metavar="NAME"
    )
    strata: list[str] = _option(
        "Columns",
        "column",
        "Within each value, the labelled rows are a random sample.",
        repeats=True,
    )
    multilabel: bool = _option("Classes", "switch", "Each case has a set of tags.")
    across: list[str] = field(default_factory=list)
    baseline: str | None = None
    categories: list[str] = field(default_factory=list)
    shown_columns: list[str] = field(default_factory=list)
    thresholds: Any = None
    """These five are some commands' own, but they say which columns are read."""
    threshold_keys: list[str] = field(default_factory=list)
    """The source's columns that --thresholds is joined by, once that has been looked at."""
    reads_labels: bool = True
    classes_from_labels: bool = False
    """Under `--classes labels`, which leaves `classes` empty."""
    lists_classes: bool = False
    """Whether `classes` are those of --classes, whose order counts, and not the source's."""
    confident_in: str | None = None
    """Under --confidence, the column of predicted classes. The model then counts as a score."""
    model_column: str | None = None
    ids: list[str] = field(default_factory=list)
    shared_column: str | None = None
    """Under --model, the column of scores or predictions, once the models' names stand for it."""

    @property
    def definitions(self) -> dict[str, str]:
        """The SQL of each derived column."""
        parts = [text.partition("=") for text in self.derived]
        return {part[0].strip(): part[2].strip() for part in parts}

    @property
    def key_pairs(self) -> list[tuple[str, str]]:
        """Each key of the join, as the source and as the labels call it."""
        return [(text.split("=")[0].strip(), text.split("=")[-1].strip()) for text in self.on]

    @property
    def class_columns(self) -> list[str]:
        """The label, then each column of predicted classes."""
        return [each.name for each in self.wanted if each.role == Role.CLASS]

    @property
    def models(self) -> list[str]:
        """A prediction beside class scores is the same model's."""
        if self.has_class_scores:
            return self.scores or [self.class_score or ""]
        return self.scores + self.predictions + self.categories

    @property
    def has_class_scores(self) -> bool:
        return self.multiclass and (self.class_score is not None or len(self.scores) > 0)

    @property
    def numbers_classes(self) -> bool:
        """Whether the steps know a class by its number. A prediction may be none of them."""
        if self.multilabel:
            return len(self.classes) > 0
        return self.has_class_scores and not self.predictions

    @property
    def column_patterns(self) -> list[str]:
        """Those that stand for a column for each class or tag. The first names the classes."""
        sets = [self.label, *self.predictions] if self.multilabel else []
        return [name for name in [self.class_score or "", *sets] if is_pattern(name)]

    @property
    def has_tag_columns(self) -> bool:
        """Whether each tag has a score or a flag of its own in every row."""
        return self.multilabel and (self.has_class_scores or len(self.column_patterns) > 0)

    @property
    def has_own_cutoffs(self) -> bool:
        """Whether the steps carry each row's threshold along. Tags are decided before them."""
        return self.thresholds is not None and not self.multilabel

    @property
    def thresholded(self) -> list[str]:
        """The scores, or else the tags, that each have a threshold in --thresholds."""
        return self.classes if self.multilabel else self.scores

    def columns_of(self, name: str) -> list[str]:
        """Under --multilabel, a label or a prediction may be a pattern."""
        if self.multilabel and is_pattern(name):
            return [name.replace("*", each) for each in self.classes]
        return [name]

    @property
    def patterned(self) -> list[str]:
        """The column that --class-score gives for each class."""
        pattern = self.class_score
        return [] if pattern is None else [pattern.replace("*", each) for each in self.classes]

    @property
    def may_imply_classes(self) -> bool:
        """Whether a score that is a list of three or more would mean --multiclass."""
        return len(self.scores) > 0 and self.positive is None and self.negative is None

    @property
    def where(self) -> str | None:
        """The filters as one. A line end closes a comment that would swallow the bracket."""
        if len(self.filters) < 2:
            return self.filters[0] if self.filters else None
        return " AND ".join([bracketed(text) for text in self.filters])

    @property
    def wanted(self) -> list[Wanted]:
        predicted = [each for name in self.predictions for each in self.columns_of(name)]
        groups: list[tuple[Role, str, list[Any]]] = [
            (Role.CLASS, "--label", self.columns_of(self.label) if self.reads_labels else []),
            (Role.NUMBER, "--confidence" if self.confidence else "--score", self.scores),
            (Role.NUMBER, "--class-score", self.patterned),
            (Role.CLASS, "--prediction", [*predicted, self.confident_in]),
            (Role.NUMBER, "--weight", [self.weight]),
            (Role.NUMBER, "--count", [self.count]),
            (Role.KEY, "--category", self.categories),
            (Role.KEY, "--by", self.by),
            (Role.KEY, "--show", self.shown_columns),
            (Role.KEY, "--across", [name for name in self.across if not self.is_period(name)]),
            (Role.KEY, "--baseline", [] if self.baseline is None else [IS_BASELINE]),
            (Role.KEY, "--cluster", [self.cluster]),
            (Role.KEY, "--strata", self.strata),
            (Role.KEY, "--thresholds", self.threshold_keys),
            (Role.TIME, "--time", [self.time]),
            (Role.KEY, "--model", [] if self.shared_column else [self.model_column]),
            (Role.KEY, "--id", [] if self.shared_column else self.ids),
        ]
        return [
            Wanted(role, name, flag)
            for role, flag, names in groups
            for name in names
            if name is not None
        ]

    @property
    def is_weighted(self) -> bool:
        """Whether cases have weights: the user's own, or those that --strata gives them."""
        return self.weight is not None or len(self.strata) > 0

    @property
    def matches_rows(self) -> bool:
        """Whether rows are brought together by a key, which then must not repeat."""
        return self.labels is not None or self.model_column is not None

    @property
    def expects_other_classes(self) -> bool:
        return self.one_vs_rest or (self.positive is not None and self.negative is not None)

    def is_period(self, name: str) -> bool:
        return name == "period" and self.time is not None

    @property
    def group_names(self) -> list[str]:
        return self.by + (["period"] if self.time else [])


SHARED = {
    each.name: replace(each.metadata["option"], name=each.metadata["option"].name or each.name)
    for each in fields(Options)
    if each.metadata
}
"""By the field that holds each."""

ACROSS = Option("across", "column", "Groups to set beside each other.", "COL", repeats=True)
BASELINE = Option("baseline", "text", "A filter for the reference rows.", "SQL")
CATEGORY = Option("category", "column", "Watch the share of each value.", "COL", repeats=True)
SHOW = Option("show", "column", "A column to list, such as an id.", "COL", repeats=True)
OF_MODELS_IN_ROWS = [
    replace(option, panel="A row for each model")
    for option in (
        Option("model", "column", "Says which model a row is from.", "COL"),
        Option("id", "column", "Says which rows are one case.", "COL", repeats=True),
        Option("models", "words", "Which, in order. Default: all, sorted.", "A,B", repeats=True),
    )
]

THREADS = Option("threads", "whole", "For DuckDB. Default: all cores.", "N", low=1, high=1024)
OF_SOURCES = [
    replace(option, panel="Source")
    for option in (
        Option("query", "text", "A SELECT that stands in for SOURCE.", "SQL"),
        Option("db", "text", "A DuckDB file or SQLAlchemy URL. Also EVALSQL_DB.", "TARGET"),
        Option("dialect", "text", "The SQL to write, such as snowflake.", "NAME"),
        Option("encoding", "text", "Of a text file, such as cp1252.", "NAME"),
        Option("sheet", "text", "Of a workbook.", "NAME"),
        Option("memory_limit", "text", "For DuckDB, such as 2GB.", "SIZE"),
        THREADS,
        Option("no_header", "switch", "Call the columns of a text file 1, 2, ...", default=False),
        Option("row_by_row", "switch", "Pair two files by position, not --on.", default=False),
    )
]
"""They say where the rows are, so dbt has none of them."""


def is_pattern(name: str) -> bool:
    return "*" in name


def flag_defining(column: str) -> str:
    return "--baseline" if column == IS_BASELINE else "--column"


def bracketed(sql: str) -> str:
    return f"({sql}\n)" if re.search("--|#|//", sql) else f"({sql})"


def shared_options(given: Mapping[str, Any], reads_labels: bool = True) -> Options:
    values = {name: checked(option, given.get(option.name)) for name, option in SHARED.items()}
    values.update({each.name: checked(each, given.get(each.name)) for each in (ACROSS, BASELINE)})
    values["categories"] = checked(CATEGORY, given.get("category"))
    values["shown_columns"] = checked(SHOW, given.get("show"))
    values["thresholds"] = given.get("thresholds")
    values["reads_labels"] = reads_labels
    if values["baseline"] is not None:
        sql = f"CASE WHEN {bracketed(values['baseline'])} THEN 1 ELSE 0 END"
        values["derived"].append(f"{IS_BASELINE}={sql}")
    if values["confidence"] is not None:
        if len(values["predictions"]) != 1 or values["scores"]:
            raise OptionError("--confidence goes with one --prediction, and no --score.")
        values["confident_in"] = values["predictions"][0]
        values.update({"scores": [values["confidence"]], "predictions": []})
    named = values["scores"] + values["predictions"] + values["categories"]
    if not named and values["class_score"] is None:
        values["scores"] = ["score"]
    if values["multilabel"]:
        if values["multiclass"]:
            raise OptionError(
                "Give --multiclass for one class a case, or --multilabel for several."
            )
        # A tag is a key, as a class is, so all that serves several classes serves tags.
        values["multiclass"] = True
    if values["classes"] == ["labels"]:
        if values["scores"] or values["class_score"] is not None or not values["multiclass"]:
            raise OptionError(
                "`--classes labels` goes with --multiclass and --prediction. "
                "For scores, name the classes in their order."
            )
        values.update({"classes": [], "classes_from_labels": True})
    values["lists_classes"] = len(values["classes"]) > 0
    options = Options(**values)
    is_listed = len(options.classes) > 2 and options.may_imply_classes
    if options.multiclass or options.class_score is not None or is_listed:
        options = with_classes(options, options.classes)
    both = "--by and --across" if options.across else "--by"
    for flags, names in (
        (both, options.by + options.across),
        (f"--score and --{'category' if options.categories else 'prediction'}", options.models),
        ("--strata", options.strata),
    ):
        repeated = [name for name in names if names.count(name) > 1]
        if repeated:
            raise OptionError(f"{shown(repeated[0])} is given twice in {flags}. Give it once.")
    if (options.time is None) != (options.every is None):
        raise OptionError(f"--time and --every go together; --every is {'|'.join(PERIODS)}.")
    if options.timezone is not None:
        if options.time is None:
            raise OptionError("--timezone says where periods start, so it needs --time.")
        check_zone(options.timezone)
    if options.total and not options.by:
        raise OptionError("--total adds up the groups of --by, so it needs --by.")
    if options.one_vs_rest and (options.positive is None or options.negative is not None):
        raise OptionError("--one-vs-rest needs --positive, and does not go with --negative.")
    if options.lower_is_positive and not options.scores:
        raise OptionError("--lower-is-positive is for --score, not for --prediction.")
    if not 0 < options.level < 1:
        raise OptionError(
            f"--level takes a number between 0 and 1, such as 0.95, not {given['level']}."
        )
    words_of([label for label in (options.positive, options.negative) if label is not None])
    _check_sources(options)
    _check_strata(options)
    _check_patterns(options, given.get("model") is not None)
    return _with_model_options(options, given)


def _with_model_options(options: Options, given: Mapping[str, Any]) -> Options:
    model, ids, names = [checked(each, given.get(each.name)) for each in OF_MODELS_IN_ROWS]
    if model is None:
        if ids or names:
            raise OptionError("--id and --models go with --model, the column of the models' names.")
        return options
    if not ids:
        raise OptionError("--model needs --id, to say which rows are one case.")
    if len(options.models) > 1 or options.confidence or options.has_class_scores:
        raise OptionError(
            "--model takes one --score or one --prediction, and no --confidence or class scores."
        )
    if model in ids + options.by:
        raise OptionError(f"{shown(model)} is the --model, so it cannot be in --id or --by too.")
    if len(names) == 1 or [name for name in names if not name or names.count(name) > 1]:
        raise OptionError("--models takes two or more different models, such as new,old.")
    long = replace(options, model_column=model, ids=ids)
    return with_models(long, names) if names else long


def with_models(options: Options, names: list[str]) -> Options:
    """As if each model of --model had a column of its own, by its name."""
    taken = (options.label,) if options.predictions else (options.weight, options.count)
    for name in [name for name in names if name in taken]:
        raise OptionError(
            f"{shown(name)} names both a model and a column. Rename one with --column."
        )
    if options.predictions:
        return replace(options, predictions=names, shared_column=options.predictions[0])
    return replace(options, scores=names, shared_column=options.scores[0])


def as_stored(options: Options) -> Options:
    """Those that name the source's own columns, as they were before `with_models`."""
    if options.shared_column is None:
        return options
    if options.predictions:
        return replace(options, predictions=[options.shared_column], shared_column=None)
    return replace(options, scores=[options.shared_column], shared_column=None)


def _check_sources(options: Options) -> None:
    if options.on and options.labels is None:
        raise OptionError("--on joins a second source. Name that with --labels.")
    if options.confidence and (options.lower_is_positive or options.one_vs_rest or options.classes):
        raise OptionError(
            "--confidence gives the probability of one of two classes, so it does not go with "
            "--lower-is-positive, --one-vs-rest or --classes."
        )
    for text in options.derived:
        if not re.fullmatch(r"(?s)\s*[^=\s][^=]*=\s*\S.*", text):
            raise OptionError(f"--column takes NAME=SQL, such as 'mass=w * k', not {shown(text)}.")
    if len(options.definitions) < len(options.derived):
        raise OptionError("--column defines one name twice. Give each its own.")
    words = {class_name(each) if options.multiclass else word_of(each) for each in options.classes}
    if options.classes and (len(words) < max([2, len(options.classes)]) or "" in words):
        raise OptionError("--classes takes two or more different classes, such as no,yes.")


def _check_strata(options: Options) -> None:
    if not options.strata:
        return
    if options.multilabel:
        raise OptionError(
            "--strata does not go with --multilabel. Put each labelled row's sampling weight in "
            "--weight instead, and keep only those rows with --where."
        )
    if options.weight is not None or options.cluster is not None:
        raise OptionError(
            "--strata works out its own weights, for independent cases, so it takes no --weight "
            "or --cluster. To use those, put each row's sampling weight in --weight instead."
        )
    if options.unlabelled:
        raise OptionError(
            "--strata estimates the labels that are missing, and --unlabelled takes them as "
            "negative. Give one of the two."
        )
    if options.label in options.strata:
        raise OptionError(
            "--strata cannot be the label, which the unlabelled rows lack. For rows that were "
            "sampled by their label, use --weight."
        )


def refuse_strata(options: Options, reason: str) -> None:
    """For a command whose answer weights cannot correct."""
    if options.strata:
        raise OptionError(f"--strata does not apply: {reason}")


def _check_patterns(options: Options, has_model_rows: bool) -> None:
    """Those that stand for the tags' columns of 0 and 1."""
    for pattern in [name for name in options.column_patterns if name != options.class_score]:
        if pattern.count("*") > 1 or (pattern == "*" and not options.classes):
            raise OptionError(
                f"{shown(pattern)} must have one *, which stands for the tag, as in 'y_*'. "
                "A bare * needs --classes."
            )
        is_elsewhere = options.labels is not None and pattern == options.label
        others = {
            "--model": has_model_rows,
            "--labels": is_elsewhere,
            "`--classes labels`": options.classes_from_labels,
        }
        for flag in [flag for flag, is_given in others.items() if is_given]:
            raise OptionError(
                f"{flag} takes each set of tags in one column, and {shown(pattern)} is several."
            )


def with_classes(options: Options, classes: list[str]) -> Options:
    """As --multiclass, which the options or the source's class scores call for."""
    for_two = {
        "--positive": options.positive is not None,
        "--negative": options.negative is not None,
        "--one-vs-rest": options.one_vs_rest,
        "--lower-is-positive": options.lower_is_positive,
        "--confidence": options.confidence,
        "--unlabelled": options.unlabelled and not options.multilabel,
    }
    mode = "--multilabel" if options.multilabel else "--multiclass"
    for flag in [flag for flag, is_given in for_two.items() if is_given]:
        raise OptionError(f"{flag} is for two classes, not for {mode} or class scores.")
    if len(classes) > MAX_CLASSES:
        raise OptionError(f"{mode} takes at most {MAX_CLASSES:,} classes.")
    pattern = options.class_score
    if pattern is not None and (pattern.count("*") != 1 or (pattern == "*" and not classes)):
        raise OptionError(
            "--class-score takes a pattern with one *, which stands for the class, such as 'p_*'. "
            "A bare * needs --classes."
        )
    sets = options.scores + ([] if pattern is None else [pattern])
    if len(sets) > 1 or (sets and len(options.predictions) > 1):
        raise OptionError(
            "Class scores are one model's: give one --score that is a list, or --class-score, "
            "and at most one --prediction."
        )
    return replace(options, multiclass=True, classes=classes)
