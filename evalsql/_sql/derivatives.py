"""Differentiates a metric's formula, as SQL, by one of the sums that it is made of.

A metric's variance follows from these derivatives, so no metric needs a second formula for it.
"""

from collections.abc import Iterable, Mapping
from functools import reduce

from sqlglot import exp

from evalsql._sql import files, rewrite

Formulas = Mapping[str, exp.Expr]
"""For each column that is computed from others, its formula."""

ZERO, ONE = exp.Literal.number(0), exp.Literal.number(1)


def written_out(formula: exp.Expr) -> exp.Expr:
    """Without macros, but for `ratio`, which has a rule of its own."""
    macros = {name: macro for name, macro in files.formulas().items() if name != "ratio"}
    return rewrite.expand(formula.copy(), macros)


def derivative(name: str, by: str, formulas: Formulas) -> exp.Expr:
    if name not in formulas:
        return ONE if name == by else ZERO

    def of(node: exp.Expr, value: exp.Expr | None = None) -> exp.Expr:
        """`value` is a shorter way to write the node."""
        value = value or node
        match node:
            case exp.Column():
                return derivative(node.name, by, formulas)
            case exp.Literal() | exp.Placeholder() | exp.Null():
                return ZERO
            case exp.Paren():
                return of(node.this, value)
            case exp.Add():
                return total([of(node.left), of(node.right)])
            case exp.Sub():
                return minus(of(node.left), of(node.right))
            case exp.Mul():
                return total([times(of(node.left), node.right), times(node.left, of(node.right))])
            case exp.Div() | exp.Anonymous(name="ratio"):
                part, whole = node.expressions or (node.this, node.expression)
                return ratio(minus(of(part), times(value, of(whole))), whole)
            case exp.Sqrt():
                return ratio(of(node.this), times(exp.Literal.number(2), value))
            case exp.Case():
                # A formula's conditions say only where it is defined, or keep it in its range.
                outcomes = [branch.args["true"] for branch in node.args["ifs"]]
                return of(node.args.get("default") or outcomes[0], value)
        raise NotImplementedError(f"{name} has {node.sql()}, for which there is no derivative")

    return of(formulas[name], exp.column(name))


def total(terms: Iterable[exp.Expr]) -> exp.Expr:
    kept = [term.copy() for term in terms if term != ZERO] or [ZERO]
    return reduce(lambda left, right: exp.Add(this=left, expression=right), kept)


def minus(left: exp.Expr, right: exp.Expr) -> exp.Expr:
    return left if right == ZERO else exp.Sub(this=left.copy(), expression=_operand(right))


def times(*factors: exp.Expr) -> exp.Expr:
    if ZERO in factors:
        return ZERO
    kept = [factor for factor in factors if factor != ONE] or [ONE]
    return reduce(lambda a, b: exp.Mul(this=_operand(a), expression=_operand(b)), kept)


def ratio(part: exp.Expr, whole: exp.Expr) -> exp.Expr:
    return (
        ZERO
        if part == ZERO
        else exp.Anonymous(this="ratio", expressions=[part.copy(), whole.copy()])
    )


def _operand(node: exp.Expr) -> exp.Expr:
    return exp.Paren(this=node.copy()) if isinstance(node, exp.Add | exp.Sub) else node.copy()
