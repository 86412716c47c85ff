"""The Typer application."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from evalsql import __version__
from evalsql._cli.commands import COMMANDS
from evalsql._cli.options import Help, option, with_shared_options


class _Unconverted:
    """Hands each option over as it was typed.

    The public API checks and converts them all, and Typer would import pydantic to do it first,
    which takes a fifth of a small run.
    """

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            if not parameter.is_eager:
                parameter.process_value = lambda context, value: value
        return parameters


class _Command(_Unconverted, TyperCommand):
    pass


class _Group(_Unconverted, TyperGroup):
    pass


def build(arguments: Sequence[str] = ()) -> typer.Typer:
    """Only the command that the arguments name is built, since each has some thirty options."""
    app = typer.Typer(cls=_Group, add_completion=False, context_settings={"help_option_names": []})
    example = "Example: evalsql summary scores.csv --by region"
    app.callback(invoke_without_command=True, epilog=example)(_evalsql)
    for name in [each for each in arguments[:1] if each in COMMANDS] or COMMANDS:
        function, example, plots = COMMANDS[name]
        register = app.command(cls=_Command, epilog=f"Example: evalsql {name} {example}")
        register(with_shared_options(function, plots))
    return app


def _evalsql(
    context: typer.Context,
    version: Annotated[bool, option("--version", None, "Show the version and exit.")] = False,
    help: Help = False,
) -> None:
    """Evaluate a binary classifier in SQL, where its predictions are kept."""
    if version:
        print(f"evalsql {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
