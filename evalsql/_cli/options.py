"""The options of every command, declared once."""

import functools
import inspect
import os
import warnings
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer

from evalsql import EvalSQLWarning, Predictions
from evalsql._cli.delivery import Delivery
from evalsql._errors import shown
from evalsql._input.sources.files import paths_of


def option(flag: str, metavar: str | None, help: str, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(
        *flag.split(),
        metavar=metavar or " ",
        help=help,
        rich_help_panel=panel,
        show_default=False,
        **more,
    )


def _text(panel: str, flag: str, metavar: str, help: str, **more: Any) -> Any:
    return Annotated[str | None, option(flag, metavar, help, panel, **more)]


def _texts(panel: str, flag: str, help: str, metavar: str = "COL") -> Any:
    return Annotated[list[str] | None, option(flag, metavar, f"{help} Repeats.", panel)]


def _switch(panel: str, flag: str, help: str) -> Any:
    return Annotated[bool, option(flag, None, help, panel)]


def _show_help(context: typer.Context, asked: bool) -> None:
    if asked:
        print(context.get_help())
        raise typer.Exit


# Typer's own lists itself as <bool>.
Help = Annotated[
    bool, option("--help -h", None, "Show this and exit.", is_eager=True, callback=_show_help)
]


def _last(flag: str, values: list[str] | None) -> str | None:
    if values and values[1:]:
        message = (
            f"{flag} is given {len(values)} times. Only the last, {shown(values[-1])}, counts."
        )
        warnings.warn(message, EvalSQLWarning, stacklevel=1)
    return values[-1] if values else None


_SOURCE = typer.Argument(
    metavar="SOURCE", help="A file or glob, - for CSV on standard input, or a table with --db."
)
_SHARED = {
    "source": Annotated[str | None, _SOURCE],
    "label": _text("Columns", "--label", "COL", "The true class. Default: label."),
    "score": _texts("Columns", "--score", "A probability or rating. Default: score."),
    "prediction": _texts("Columns", "--prediction", "A predicted class, in place of a score."),
    "weight": _text("Columns", "--weight", "COL", "Importance or sampling weights."),
    "count": _text("Columns", "--count", "COL", "How many cases a row stands for."),
    "positive": _text("Classes", "--positive", "V", "The positive label; 0/1, yes/no need none."),
    "negative": _text("Classes", "--negative", "V", "The negative label; others are left out."),
    "one_vs_rest": _switch("Classes", "--one-vs-rest", "Every other label is negative."),
    "lower_is_positive": _switch("Classes", "--lower-is-positive", "Flag score <= threshold."),
    "by": _texts("Rows", "--by", "One result per group."),
    "time": _text("Rows", "--time", "COL", "A date or timestamp, for one result per period."),
    "every": _text("Rows", "--every", "PERIOD", "day, week, month, quarter or year."),
    "where": _texts("Rows", "--where", "A row filter; all must hold.", "SQL"),
    "query": _text("Source", "--query", "SQL", "A SELECT that stands in for SOURCE."),
    "db": _text("Source", "--db", "TARGET", "A DuckDB file or SQLAlchemy URL. Also EVALSQL_DB."),
    "dialect": _text("Source", "--dialect", "NAME", "The SQL to write, such as snowflake."),
    "encoding": _text("Source", "--encoding", "NAME", "Of a text file, such as cp1252."),
    "sheet": _text("Source", "--sheet", "NAME", "Of a workbook."),
    "memory_limit": _text("Source", "--memory-limit", "SIZE", "For DuckDB, such as 2GB."),
    "threads": _text("Source", "--threads", "N", "For DuckDB. Default: all cores."),
    "level": _text("Output", "--level", "P", "Of every interval. Default: 0.95."),
    "format": _text("Output", "--format", "NAME", "table, csv, json, markdown or parquet."),
    "output": _text("Output", "--output -o", "FILE", "Write a file, in its extension's format."),
    "help": Help,
    "sql": _switch("Output", "--sql", "Print the SELECT statement instead of running it."),
}
_PLOT = _text("Output", "--plot", "FILE", "Also draw the result: .png, .svg or .html.")


def with_shared_options(command: Callable[..., Any], plots: bool) -> Callable[..., None]:
    """Turn `command(predictions, **own_options)` into a function with every option, for Typer."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = _SHARED | ({"plot": _PLOT} if plots else {})

    @functools.wraps(command)
    def run(**given: Any) -> None:
        del given["help"]
        for name in single:
            given[name] = _last("--" + name.replace("_", "-"), given[name])
        own_options = {parameter.name: given.pop(parameter.name) for parameter in own}
        delivery = Delivery(*(given.pop(name, None) for name in Delivery._fields))
        # The variable names a default database; a file that exists is still read as a file.
        if given["db"] is None and not _is_file(given["source"]):
            given["db"] = os.environ.get("EVALSQL_DB") or None
        predictions = Predictions(**{name: v for name, v in given.items() if v is not None})
        chosen = {name: value for name, value in own_options.items() if value is not None}
        delivery.deliver(command(predictions, **chosen))

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [parameter.replace(kind=keyword) for parameter in own] + [
        inspect.Parameter(
            name, keyword, default=False if kind.__origin__ is bool else None, annotation=kind
        )
        for name, kind in shared.items()
    ]
    # An option that takes one value is parsed as a list, so that a second one is seen.
    single = []
    for at, parameter in enumerate(parameters):
        kind, declared = get_args(parameter.annotation)
        if kind is not bool and "list" not in str(kind) and parameter.name != "source":
            single.append(parameter.name)
            annotation = Annotated[list[str] | None, declared]
            parameters[at] = parameter.replace(annotation=annotation, default=None)
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _is_file(source: str | None) -> bool:
    return source is not None and (source == "-" or bool(paths_of(source)))
