"""Joins templates into one statement. Reading `FROM another_step` pulls that file in as a CTE."""

import re
from dataclasses import dataclass
from typing import Any

from evalsql._sql import steps, templates
from evalsql._sql.dialects import Dialect
from evalsql._sql.spelling import filled
from evalsql._sql.steps import Select


@dataclass(frozen=True)
class Given:
    """A step that is built in code. It holds users' text, so it is never searched or indented."""

    about: str
    columns: dict[str, str]
    """Each one's SQL, by name."""
    rest: str


@dataclass(frozen=True)
class Recipe:
    template: str
    outputs: list[str]
    """The columns that are read from it."""
    given: dict[str, Given]
    parameters: dict[str, Any]
    """For each `$name`: a switch, SQL text, or a list of such text."""
    stand_ins: list[tuple[str, str]]
    """Steps, each with a template that takes its place.

    A stand-in that reads the step's own name gets the next stand-in, or else the plain step.
    """
    rereads: bool = False
    """Whether a step that is read a few times is computed each time, and not kept in memory."""
    kept: tuple[str, ...] = ()
    """The steps that are kept in memory, if any step is read twice."""


@dataclass(frozen=True)
class Link:
    template: str
    inputs: dict[str, str]
    """What each step that it reads goes by."""
    selects: list[Select]


def linked(recipe: Recipe, dialect: Dialect) -> dict[str, Link]:
    """The steps, each after its inputs, without the columns that nothing reads."""
    links: dict[str, Link] = {}
    last = _collect(recipe.template, recipe.stand_ins, recipe, links)
    switches = {name: on for name, on in recipe.parameters.items() if isinstance(on, bool)}
    needed: dict[str, list[str]] = {name: [] for name in links}
    needed[last].extend(recipe.outputs)
    for name in list(links)[::-1]:
        link = links[name]
        if name in recipe.given:
            columns = recipe.given[name].columns
            wanted = steps.kept(list(columns), needed[name])
            link.selects.append(Select({each: columns[each] for each in wanted}, ""))
        else:
            link.selects.extend(
                steps.selects_of(dialect, link.template, name, needed[name], switches)
            )
            read = [word for select in link.selects for word in _read_by(select, recipe)]
            passed_on = needed[name] if "*" in link.selects[0].columns else []
            for source in link.inputs.values():
                needed[source].extend(read + passed_on)
    return links


def _collect(
    name: str, stand_ins: list[tuple[str, str]], recipe: Recipe, links: dict[str, Link]
) -> str:
    """Add a step to `links`, after all that it reads, and return the name that it goes by."""
    candidates = [template for step, template in stand_ins if step == name]
    chosen = candidates[0] if candidates else name
    if chosen in recipe.given and chosen not in links:
        links[chosen] = Link(chosen, {}, [])
    if chosen not in links:
        inner = [pair for pair in stand_ins if pair != (name, chosen)]
        parts = steps.inputs_of(chosen)
        for part, read in parts.items():
            inputs = {
                each: each if each in parts else _collect(each, inner, recipe, links)
                for each in read
            }
            links[part] = Link(chosen, inputs, [])
    return chosen


def _read_by(select: Select, recipe: Recipe) -> list[str]:
    """Every word that may be a column. A word too many only keeps a column that is not needed."""
    text = re.sub(r" AS \w+", "", " ".join(select.columns.values()) + " " + select.rest)
    holes = re.findall(r"\$(\w+)", text)
    values = [str(value) for name, value in recipe.parameters.items() if name in holes]
    return re.findall(r"(?<![$\w])[a-z_]\w*", " ".join([text, *values]))


def with_clause(links: dict[str, Link], recipe: Recipe) -> tuple[str, str]:
    """The CTEs, and the name of the last."""
    holes = {
        name: ", ".join(value) if isinstance(value, list) else value
        for name, value in recipe.parameters.items()
        if not isinstance(value, bool)
    }
    sources = [source for link in links.values() for source in link.inputs.values()]
    names: dict[str, str] = {}
    ctes: list[str] = []
    described: list[str] = []
    for name, link in links.items():
        if _is_idle(link):
            names[name] = names[next(iter(link.inputs.values()))]
            continue
        # The prefix keeps us clear of the user's tables; many are called `predictions`.
        names[name] = "evalsql_" + name
        if name in recipe.given:
            about, body = recipe.given[name].about, _given_body(link, recipe.given[name])
        else:
            inputs = {"input_" + each: names[source] for each, source in link.inputs.items()}
            about, body = templates.comment(link.template), _body(link, {**holes, **inputs})
        comment = "" if link.template in described else f"-- {about}\n"
        described.append(link.template)
        hint = " NOT MATERIALIZED" if recipe.rereads and 1 < sources.count(name) < 8 else ""
        hint = " MATERIALIZED" if name in recipe.kept and len(set(sources)) < len(sources) else hint
        ctes.append(f"{comment}{names[name]} AS{hint} (\n  {body}\n)")
    return "WITH\n" + ",\n".join(ctes), names[list(links)[-1]]


def _is_idle(link: Link) -> bool:
    select = link.selects[0]
    is_bare = re.fullmatch(r"FROM \$\w+", select.rest) is not None
    return is_bare and len(link.selects) == 1 and list(select.columns) == ["*"]


def _given_body(link: Link, given: Given) -> str:
    columns = [
        sql if sql == name else f"{sql} AS {name}" for name, sql in link.selects[0].columns.items()
    ]
    return "SELECT\n    " + ",\n    ".join(columns) + "\n  " + given.rest


def _body(link: Link, holes: dict[str, str]) -> str:
    selects = [
        "SELECT\n  "
        + ",\n".join(select.columns.values()).replace("\n", "\n  ")
        + ("\n" + select.rest if select.rest else "")
        for select in link.selects
    ]
    text = "\nUNION ALL\n".join(selects).replace("\n", "\n  ")
    # An empty list takes its comma or its clause with it.
    for name in [each for each, value in holes.items() if not value and "$" + each in text]:
        hole = rf"\${name}\b"
        text = re.sub(rf"{hole},\s*|,\s*{hole}", "", text)
        text = re.sub(rf"\s*GROUP BY\s+{hole}|PARTITION BY\s+{hole}\s*", "", text)
    return filled(text, holes)
