"""A template's SELECTs as one dialect's text, with only the columns and branches that will run."""

import re
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

from sqlglot import exp

from evalsql._sql import comments, rewrite, templates
from evalsql._sql.dialects import Dialect

_NODES_A_LINE = 24
_SHORT_BRANCH = re.compile(r"^( *WHEN .*)\n *(THEN (?!CASE$).*[^(\n])$", re.MULTILINE)


@dataclass(frozen=True)
class Select:
    """One SELECT as text, with `$name` for each value and `$input_name` for each input step."""

    columns: dict[str, str]
    """Each column's SQL, by name. `*` and a list such as `$keys` go by their own text."""
    rest: str
    """The clauses from FROM on."""
    comments: dict[str, list[str]]
    """The comments above each column and, under the name "", those above the whole SELECT."""
    reads: Sequence[str] = ()
    """The columns of its input that it names."""


@cache
def inputs_of(template: str, may_spread: bool = True) -> dict[str, list[str]]:
    """For each of a template's parts, the steps that it reads."""
    return {
        part: list(dict.fromkeys(table.name for table in query.find_all(exp.Table)))
        for part, query in templates.parts(template, may_spread).items()
    }


def branches(query: exp.Query) -> list[exp.Select]:
    """The sides of a UNION ALL, or else the one SELECT."""
    if isinstance(query, exp.Union):
        return [*branches(query.left), *branches(query.right)]
    assert isinstance(query, exp.Select)
    return [query]


def name_of(column: exp.Expr) -> str:
    return f"${column.name}" if isinstance(column, exp.Placeholder) else column.alias_or_name


def kept(names: list[str], needed: Collection[str]) -> list[str]:
    """The columns that are needed. A `$list` may be empty, so at least one other always stays."""
    solid = [name for name in names if not name.startswith("$")]
    wanted = [name for name in solid if name == "*" or name in needed] or solid[:1]
    return [name for name in names if name in wanted or name.startswith("$")]


def rest_of(select: exp.Select) -> exp.Select:
    clauses = {name: clause for name, clause in select.args.items() if name != "expressions"}
    return exp.Select(**deepcopy(clauses))


def expanded(tree: exp.Expr, dialect: Dialect) -> exp.Tuple:
    """A copy with its macros written out, in a holder, since even its root may be replaced."""
    holder = exp.Tuple(expressions=[rewrite.expand(tree.copy(), dialect.macros)])
    dialect.adapt(holder)
    return holder


def switched(holder: exp.Tuple, switches: Mapping[str, bool]) -> exp.Tuple:
    for switch in rewrite.switches_in(holder):
        if switch.name in switches:
            switch.replace(exp.Boolean(this=switches[switch.name]))
    rewrite.fold(holder)
    return holder


def text_of(holder: exp.Tuple, dialect: Dialect) -> str:
    for placeholder in list(holder.find_all(exp.Placeholder)):
        placeholder.replace(exp.Var(this=f"${placeholder.name}"))
    for table in holder.find_all(exp.Table):
        table.set("this", exp.Var(this=f"$input_{table.name}"))
    (tree,) = holder.expressions
    is_clauses = isinstance(tree, exp.Select)
    is_long = is_clauses or sum(1 for _ in tree.walk()) > _NODES_A_LINE
    text = dialect.render(tree, pretty=is_long, copy=False)
    if not is_clauses:
        return _SHORT_BRANCH.sub(_on_one_line, text)
    text = re.sub(r"^(WHERE|GROUP BY|HAVING)\n +", r"\1 ", text, flags=re.MULTILINE)
    text = re.sub(r"^GROUP BY (.*,\n)+", lambda at: re.sub(r"\n *", " ", at[0]), text, flags=re.M)
    return re.sub(r"(?m)(^GROUP BY .*,) +", r"\1 ", text).removeprefix("SELECT").strip()


def _on_one_line(branch: re.Match[str]) -> str:
    joined = f"{branch[1]} {branch[2]}"
    return joined if len(joined) <= 110 else branch[0]


def comments_on(template: str, part: str, columns: Collection[str]) -> dict[str, list[str]]:
    found = {name: comments.of_column(template, part, name) for name in ["", *columns]}
    return {name: said for name, said in found.items() if said}


class _Piece:
    """A column, or the clauses from FROM on, rendered once for each state of its switches."""

    def __init__(self, tree: exp.Expr, dialect: Dialect) -> None:
        self._tree, self._dialect = tree, dialect
        self._switches: list[str] | None = None
        self._written: dict[tuple[bool | None, ...], tuple[str, list[str]]] = {}

    def written(self, switches: Mapping[str, bool]) -> tuple[str, list[str]]:
        """Its text, and the columns that it reads."""
        holder = None
        if self._switches is None:
            holder = expanded(self._tree, self._dialect)
            self._switches = [each.name for each in rewrite.switches_in(holder)]
        state = tuple(map(switches.get, self._switches))
        if state not in self._written:
            holder = switched(holder or expanded(self._tree, self._dialect), switches)
            reads = [column.name for column in holder.find_all(exp.Column)]
            self._written[state] = text_of(holder, self._dialect), reads
        return self._written[state]


@cache
def _pieces(
    dialect: Dialect, template: str, part: str, may_spread: bool
) -> list[tuple[dict[str, _Piece], _Piece]]:
    return [
        (
            {name_of(column): _Piece(column, dialect) for column in select.expressions},
            _Piece(rest_of(select), dialect),
        )
        for select in branches(templates.parts(template, may_spread)[part])
    ]


def selects_of(
    dialect: Dialect, template: str, part: str, needed: list[str], switches: dict[str, bool]
) -> list[Select]:
    selects = []
    for columns, rest in _pieces(dialect, template, part, switches.get("spreads", False)):
        written = {name: columns[name].written(switches) for name in kept(list(columns), needed)}
        clauses, reads = rest.written(switches)
        reads = reads + [name for _, names in written.values() for name in names]
        texts = {name: text for name, (text, _) in written.items()}
        selects.append(Select(texts, clauses, comments_on(template, part, texts), reads))
    return selects
