"""Refuses a statement in which a step reads a column that its input lacks.

An engine would refuse most of them too, but not one that happens to find the name elsewhere.
"""

from collections.abc import Mapping, Sequence

from evalsql._sql.composer import Composition, LinkedStep


class CompositionError(Exception):
    """A fault in a template, or in a command's record."""


def verify(links: Mapping[str, LinkedStep], composition: Composition) -> None:
    offered: dict[str, set[str]] = {}
    for name, link in links.items():
        available = set().union(*(offered[source] for source in link.inputs.values()))
        for select in link.selects:
            _require(select.reads, available, name)
        offered[name] = set()
        for column in link.selects[0].columns:
            listed = composition.parameters[column[1:]] if column.startswith("$") else [column]
            bare = [each for each in listed if " AS " not in each]
            _require(bare if column.startswith("$") else [], available, name)
            names = {each.rpartition(" AS ")[2] for each in listed}
            offered[name] |= available if column == "*" else names
    _require(composition.outputs, offered[list(links)[-1]], "the result")


def _require(columns: Sequence[str], available: set[str], reader: str) -> None:
    if lacking := [name for name in columns if name not in available]:
        raise CompositionError(f"{reader} reads {', '.join(lacking)}, which its input lacks")
