"""Spreads a step's windows over many tasks, on engines that give each partition to one.

The rows are dealt into shards, and a window is taken in three steps: within each shard; over the
shards, for which only the first row of each moves; and back within each shard. There is no join and
no second scan. All of it is behind the switch `$spreads`, so other engines get the step as it is.
"""

import re
from dataclasses import dataclass, field
from functools import cache

import sqlglot
from sqlglot import exp

from evalsql._sql import files, rewrite

ABOUT = {
    "sharded": "A window over a whole group would run in one task, so the rows go into shards.",
    "in_shards": "The window within each shard. Each shard's first row carries the shard's totals.",
    "over_shards": "The window across the shards' first rows, which then pass its values back.",
}
"""The comment for each step that is added before a spread one, by the suffix of its name."""

_MARK = re.compile(r"^-- Spread: (\w+)(?: by (.+?))?(?: if (.+))?$", re.MULTILINE)
# A window that is partitioned by one of these has few rows in each partition already.
_FINE = ("same_unit", "tie", "cluster_key", "case_number")


def as_marked(text: str, parts: dict[str, exp.Query]) -> dict[str, exp.Query]:
    """The parts, spread as the template's lines `-- Spread: PART [by SHARD] [if SWITCH]` ask."""
    for part, by, condition in _MARK.findall(text):
        parts = spread(parts, part, by, condition)
    return parts


def spread(
    parts: dict[str, exp.Query], part: str, by: str, condition: str = ""
) -> dict[str, exp.Query]:
    """The parts, with the windows of `part` taken in shards, and the steps that this adds.

    An ordered window is sharded by ranges of its first term, unless that names the column `by`. Any
    other is sharded by `by`, a whole number that is never NULL and changes no answer.
    """
    select = parts[part].copy()
    assert isinstance(select, exp.Select)
    assert not {"joins", "group"} & _clauses(select)
    _write_out_windows(select)
    windows = [each for each in select.find_all(exp.Window, bfs=False) if not _is_fine(each, by)]
    if not windows:
        return parts
    switches = ["$spreads", condition] if condition else ["$spreads"]
    switch = " AND ".join(switches)
    # In a numbered layer of metrics, the new columns are named after its first windowed column.
    first = next(each.alias for each in select.selects if each.find(exp.Window))
    steps = _Steps(part, first if part[-1].isdigit() else part, by)
    for window in windows:
        window.replace(
            _parsed(f"CASE WHEN {switch} THEN {steps.taken(window)} ELSE {_text(window)} END")
        )
    listed = list(parts.items())
    at = list(parts).index(part)
    return dict(
        [*listed[:at], *steps.selects(select, switches).items(), (part, select), *listed[at + 1 :]]
    )


@dataclass
class _Steps:
    """Collects the steps before a spread part: for each, its columns' names by their SQL."""

    part: str
    prefix: str
    by: str
    columns: dict[str, dict[str, str]] = field(default_factory=lambda: {end: {} for end in ABOUT})

    def taken(self, window: exp.Window) -> str:
        """The SQL that takes a window's place."""
        keys = [_text(each) for each in window.args.get("partition_by") or []]
        function, order = window.this, window.args.get("order")
        if order:
            return self._running(window, keys, order.expressions[0])
        if isinstance(function, exp.Avg):
            total = self._whole(exp.Sum(this=function.this.copy()), keys)
            return f"ratio({total}, {self._whole(exp.Count(this=function.this.copy()), keys)})"
        return self._whole(function, keys)

    def _whole(self, function: exp.Expr, keys: list[str]) -> str:
        assert isinstance(function, exp.Sum | exp.Count | exp.Min | exp.Max)
        assert self.by
        return self._gathered(function, keys, self._shard(self.by), "")

    def _running(self, window: exp.Window, keys: list[str], first: exp.Ordered) -> str:
        """SQL for a running window: its value within the shard, plus the earlier shards' total."""
        is_by_shard = any(each.name == self.by for each in first.find_all(exp.Column))
        shard = self._shard(self.by if is_by_shard else f"range_of({_text(first.this)})")
        numbers = isinstance(window.this, exp.RowNumber | exp.Rank)
        assert numbers or (
            isinstance(window.this, exp.Sum)
            and _text(window.args["spec"]) == "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"
        )
        earlier = (
            f"ORDER BY {shard} {'DESC' if first.args.get('desc') else ''} "
            "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"
        )
        function = _parsed("COUNT(*)") if numbers else window.this
        own = window.copy()
        own.append("partition_by", exp.column(shard))
        return f"({_text(own)} + COALESCE({self._gathered(function, keys, shard, earlier)}, 0))"

    def _gathered(self, function: exp.Expr, keys: list[str], shard: str, frame: str) -> str:
        own = f"PARTITION BY {', '.join([*keys, shard])}"
        apart = self._named(
            "in_shards",
            "shard_unless_first",
            f"CASE WHEN ROW_NUMBER() OVER ({own} ORDER BY {shard}) > 1 THEN {shard} END",
        )
        part = self._named("in_shards", "part", f"{_text(function)} OVER ({own})")
        combined = function.key.upper() if isinstance(function, exp.Min | exp.Max) else "SUM"
        firsts = f"PARTITION BY {', '.join([*keys, apart])} {frame}"
        total = self._named(
            "over_shards",
            "before" if frame else "whole",
            f"CASE WHEN {apart} IS NULL THEN {combined}({part}) OVER ({firsts}) END",
        )
        return f"MAX({total}) OVER ({own})"

    def _shard(self, sql: str) -> str:
        return sql if sql.isidentifier() else self._named("sharded", "shard", sql)

    def _named(self, step: str, kind: str, sql: str) -> str:
        named, stem = self.columns[step], f"{self.prefix}_{kind}"
        taken = sum(bool(re.fullmatch(rf"{stem}(_\d+)?", name)) for name in named.values())
        return named.setdefault(sql, f"{stem}_{taken + 1}" if taken else stem)

    def selects(self, select: exp.Select, switches: list[str]) -> dict[str, exp.Query]:
        """The new steps, which `select` is changed to read. The first applies its WHERE."""
        (table,) = select.find_all(exp.Table)
        where = select.args.get("where")
        is_off = " OR ".join(f"NOT {each}" for each in switches)
        clause = f"WHERE {is_off} OR ({_text(where.this)})" if where else ""
        found: dict[str, exp.Query] = {}
        for end, named in self.columns.items():
            if named:
                columns = ", ".join(f"{sql} AS {name}" for sql, name in named.items())
                query = _parsed(f"SELECT *, {columns} FROM {table.name} {clause}")
                assert isinstance(query, exp.Query)
                found[f"{self.part}_{end}"], clause = query, ""
                table.set("this", exp.to_identifier(f"{self.part}_{end}"))
        return found


def _clauses(select: exp.Select) -> set[str]:
    return {name for name, clause in select.args.items() if clause}


def _is_fine(window: exp.Window, by: str) -> bool:
    return any(each.name in (by, *_FINE) for each in window.args.get("partition_by") or [])


def _write_out_windows(select: exp.Select) -> None:
    """Expand, in place, the macros that contain a window."""
    macros = files.formulas()
    rewrite.expand(select, {name: macros[name] for name in macros if _holds_window(name)})


@cache
def _holds_window(macro: str) -> bool:
    macros = files.formulas()
    called = set(re.findall(r"(\w+)\(", macros[macro].text)) & set(macros)
    return " OVER " in macros[macro].text or any(map(_holds_window, called))


def _text(node: exp.Expr) -> str:
    return node.sql("duckdb", normalize_functions=False)


def _parsed(text: str) -> exp.Expr:
    return sqlglot.parse_one(text, read="duckdb")
