"""Values and macros as Jinja's source text."""

import dataclasses
import json
import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any


def literal(value: Any) -> str:
    if dataclasses.is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):
        value = dict.fromkeys(sorted(value), True)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return f'evalsql._py_float("{value}")'
    # Jinja would read the escape of an emoji as two characters.
    return "none" if value is None else json.dumps(value, ensure_ascii=False, allow_nan=False)


def table(entries: Mapping[str, Any]) -> str:
    """A dict with an entry a line."""
    return "{\n" + "".join(f"  {literal(k)}: {literal(v)},\n" for k, v in entries.items()) + "}"


def macro(name: str, parameters: Iterable[str], lines: Iterable[str]) -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{{% macro {name}({', '.join(parameters)}) %}}\n{body}\n{{% endmacro %}}\n"


def returning(value: str) -> str:
    return f"{{{{ return({value}) }}}}"
