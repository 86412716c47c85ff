"""Each engine's way of writing names, values and the first step's macros."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import sqlglot
from sqlglot import ErrorLevel, exp
from sqlglot.errors import UnsupportedError

from evalsql._errors import OptionError, shown, suggestion
from evalsql._sql import rewrite, templates

_LOWER_CASE_NAME = re.compile(r"[a-z_][a-z0-9_$]*")
_NAME_PART = re.compile(r'"((?:[^"]|"")+)"(?=\.|$)|`([^`]+)`(?=\.|$)|([^.]+)')


@dataclass(frozen=True)
class Dialect:
    name: str
    idioms: str
    """The file in sql/engines."""
    written_as: str
    """sqlglot's name for it."""
    distributed: bool = False

    @cached_property
    def macros(self) -> Mapping[str, templates.Macro]:
        return (
            templates.macros("formulas.sql")
            | templates.macros("engines/standard.sql")
            | (templates.macros("input/cells.sql") if self.name == "duckdb" else {})
            | templates.macros(f"engines/{self.idioms}.sql", self.written_as)
        )

    def call(self, macro: str, *arguments: exp.Expr) -> exp.Expr:
        return rewrite.call(macro, arguments, self.macros)

    def identifier(self, name: str) -> exp.Identifier:
        """A name that we could not look up. Lower case means what it would mean without quotes."""
        if self.name == "snowflake" and _LOWER_CASE_NAME.fullmatch(name):
            name = name.upper()
        return self.exact_identifier(name)

    def exact_identifier(self, name: str) -> exp.Identifier:
        if self.name == "bigquery" and re.search(r"[`\\]", name):
            raise OptionError(f"BigQuery cannot have the name {shown(name)}.")
        return exp.Identifier(this=name, quoted=True)

    def column(self, exact_name: str) -> exp.Expr:
        return exp.Column(this=self.exact_identifier(exact_name))

    def table(self, name: str) -> exp.Table:
        """`catalog.schema.table`. A part in quotes is taken exactly, dots included."""
        parts = [
            self.identifier(bare)
            if bare
            else self.exact_identifier(quoted.replace('""', '"') or backticked)
            for quoted, backticked, bare in _NAME_PART.findall(name)
        ]
        if not 1 <= len(parts) <= 3:
            raise OptionError(f"{shown(name)} is not a table name such as schema.table.")
        return exp.Table(**dict(zip(("this", "db", "catalog"), reversed(parts), strict=False)))

    def value(self, value: object) -> exp.Expr:
        """A literal. A float is a double on every engine, and None is a double's NULL."""
        match value:
            case None:
                return self.call("as_double", exp.Null())
            case bool():
                return exp.Boolean(this=value)
            case int() | Decimal():
                return exp.Literal.number(value)
            case float():
                return self._double(value)
            case bytes():
                return exp.HexString(this=value.hex())
        # Redshift leaves a bare string without a type, and cannot compare it in a later step.
        text = exp.Literal.string(value)
        return self.call("as_text", text) if self.name == "redshift" else text

    def _double(self, value: float) -> exp.Expr:
        digits: exp.Expr
        if math.isinf(value):
            if self.name == "mysql":
                raise OptionError("MySQL has no infinity. Give a finite number.")
            if self.name == "sqlite":
                return exp.Literal.number("9e999" if value > 0 else "-9e999")
            digits = exp.Literal.string("Infinity" if value > 0 else "-Infinity")
        elif value.is_integer() and abs(value) < 2**31:
            digits = exp.Literal.number(int(value))
        elif self.name == "clickhouse":
            # Its literals are exact doubles, while its casts from text may be a bit off.
            digits = exp.Literal.number(repr(value))
        else:
            # Without quotes it would be a DECIMAL first, and be rounded twice.
            digits = exp.Literal.string(repr(value))
        return self.call("as_double", digits)

    def rows(self, rows: Sequence[Mapping[str, object]]) -> exp.Query:
        """A small table written into the statement, a row a line."""
        names = list(rows[0])
        cells = [[self.value(value).sql(self.written_as) for value in row.values()] for row in rows]
        named = [", ".join(map("{} AS {}".format, row, names)) for row in cells]
        tuples = ",\n    ".join(f"({', '.join(row)})" for row in cells)
        if self.name == "bigquery":
            table = "UNNEST([\n    " + ",\n    ".join(f"STRUCT({row})" for row in named) + "\n  ])"
        elif self.name in ("mysql", "redshift", "clickhouse") or len(rows) == 1:
            table = "(\n    SELECT " + "\n    UNION ALL SELECT ".join(named) + "\n  ) AS given"
        elif self.name == "sqlite":
            columns = ", ".join(f"column{n} AS {name}" for n, name in enumerate(names, 1))
            table = f"(SELECT {columns} FROM (VALUES\n    {tuples}\n  )) AS given"
        else:
            table = f"(VALUES\n    {tuples}\n  ) AS given ({', '.join(names)})"
        return exp.select(*names).from_(exp.Table(this=verbatim(table)))

    def adapt(self, template: exp.Expr) -> None:
        """Keep sqlglot from imitating DuckDB where the templates don't depend on it.

        They divide only doubles, never by zero, and mind neither where NULL sorts
        nor what GREATEST makes of it.
        """
        native = sqlglot.Dialect.get_or_raise(self.written_as)
        for node in template.find_all(exp.Div, exp.Ordered, exp.Greatest, exp.Least):
            if isinstance(node, exp.Div):
                node.set("typed", native.TYPED_DIVISION)
                node.set("safe", native.SAFE_DIVISION)
            elif isinstance(node, exp.Ordered):
                first = "nulls_are_large" if node.args.get("desc") else "nulls_are_small"
                node.set("nulls_first", first == native.NULL_ORDERING)
            else:
                node.set("ignore_nulls", native.LEAST_GREATEST_IGNORES_NULLS)

    def _respelt(self, statement: exp.Expr) -> exp.Expr:
        if self.name == "duckdb":
            # A connection may have another default for either.
            for ordered in list(statement.find_all(exp.Ordered)):
                ordered.set("desc", bool(ordered.args.get("desc")))
                if not ordered.find_ancestor(exp.Window) and not ordered.args.get("nulls_first"):
                    ordered.replace(verbatim(f"{ordered.sql('duckdb')} NULLS LAST"))
        if self.name == "athena":
            # Reserved in its DDL, so tools that read Athena's SQL stumble on it.
            for name in statement.find_all(exp.Identifier):
                name.set("quoted", name.quoted or name.name == "precision")
        if self.name == "redshift":
            # A doubled quote stays text whether or not the reader takes backslashes for escapes.
            for text in [each for each in statement.find_all(exp.Literal) if "'" in each.name]:
                escaped = text.name.replace("\\", "\\\\").replace("'", "''")
                text.replace(verbatim(f"'{escaped}'"))
        return statement

    def render(self, statement: exp.Expr, width: int = 96) -> str:
        try:
            text = self._respelt(_readable(statement)).sql(
                self.written_as,
                copy=False,
                pretty=True,
                max_text_width=width,
                comments=False,
                unsupported_level=ErrorLevel.RAISE,
            )
        except UnsupportedError as error:
            raise OptionError(f"{self.name} cannot express this: {error}") from None
        if self.idioms == "spark" and "${" in text:
            raise OptionError("Spark would replace '${…}' in a name or value. Rename it in a view.")
        return text


def verbatim(sql: str) -> exp.Expr:
    # Formatting would otherwise indent the lines inside a string.
    return exp.Var(this=sql.replace("\n", sqlglot.Generator.SENTINEL_LINE_BREAK))


def _readable(statement: exp.Expr) -> exp.Expr:
    """A copy that prints `x IS NOT NULL`, and `(a + b)` on one line, as a person would."""
    holder = exp.Tuple(expressions=[statement.copy()])
    for node in reversed(list(holder.find_all(exp.Paren, exp.Not))):
        if isinstance(node, exp.Paren):
            node.replace(exp.Tuple(expressions=[node.this]))
        elif isinstance(node.this, exp.Is) and not node.this.args.get("negate"):
            node.this.set("negate", True)
            node.replace(node.this)
    readable: exp.Expr = holder.expressions[0]
    return readable.pop()


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("duckdb", "duckdb", "duckdb"),
        Dialect("postgres", "postgres", "postgres"),
        Dialect("mysql", "mysql", "mysql"),
        Dialect("sqlite", "sqlite", "sqlite"),
        Dialect("clickhouse", "clickhouse", "clickhouse"),
        Dialect("spark", "spark", "spark", distributed=True),
        Dialect("databricks", "spark", "databricks", distributed=True),
        Dialect("trino", "trino", "trino", distributed=True),
        Dialect("athena", "trino", "trino", distributed=True),
        Dialect("snowflake", "snowflake", "snowflake"),
        Dialect("bigquery", "bigquery", "bigquery", distributed=True),
        Dialect("redshift", "redshift", "redshift"),
    )
}
DUCKDB = DIALECTS["duckdb"]
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql"}


def quoted(name: str) -> str:
    """A column's name in DuckDB's SQL."""
    return DUCKDB.render(DUCKDB.exact_identifier(name))


def dialect_named(name: str) -> Dialect:
    folded = str(name).strip().lower()
    if dialect := DIALECTS.get(_OTHER_NAMES.get(folded, folded)):
        return dialect
    raise OptionError(
        f"Unknown dialect {shown(name)}.{suggestion(folded, DIALECTS)} "
        f"The dialects are {', '.join(DIALECTS)}."
    )
