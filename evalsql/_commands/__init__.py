"""The commands, each one record. Every module here is imported, so a new one needs no listing."""

import importlib
import pkgutil

from evalsql._commands.command import COMMANDS

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["COMMANDS"]
