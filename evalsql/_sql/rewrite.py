"""Turns a template's syntax tree into plain SQL: macros written out, parameters filled in."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from evalsql._sql.files import Macro

Values = Mapping[str, exp.Expr | Sequence[exp.Expr]]

_OPERATORS = (exp.Binary, exp.Not, exp.Neg, exp.In, exp.Between)
_NEED_NO_BRACKETS = (exp.If, exp.Case, exp.Where, exp.Alias, exp.Paren, exp.AggFunc)


def _put(old: exp.Expr, new: exp.Expr) -> exp.Expr:
    """Replace a node, in parentheses where precedence could otherwise change its meaning."""
    if is_operator(new) and is_operator(old.parent) and not _binds_tighter(new, old.parent):
        new = exp.Paren(this=new)
    old.replace(new)
    return new


def is_operator(node: exp.Expr | None) -> bool:
    return isinstance(node, _OPERATORS) and not isinstance(node, exp.Pow)


def _binds_tighter(inner: exp.Expr, outer: exp.Expr | None) -> bool:
    if isinstance(inner, exp.Connector | exp.Not):
        return False
    if isinstance(inner, exp.Predicate):
        return isinstance(outer, exp.Connector)
    return isinstance(outer, exp.Connector | exp.Predicate)


def expand(tree: exp.Expr, macros: Mapping[str, Macro]) -> exp.Expr:
    """Write out every macro call in the tree, in place."""
    holder = exp.Tuple(expressions=[tree])
    # Innermost first, so that each argument is expanded once.
    for node in reversed(list(tree.find_all(exp.Anonymous))):
        if node.name in macros:
            _put(node, call(node.name, node.expressions, macros))
    expanded: exp.Expr = holder.expressions[0]
    return expanded.pop()


def call(name: str, arguments: Sequence[exp.Expr], macros: Mapping[str, Macro]) -> exp.Expr:
    macro = macros[name]
    holder = exp.Tuple(expressions=[macro.body.copy()])
    # Marked first, so that a nested macro's own column of the same name is left alone.
    for column in list(holder.find_all(exp.Column)):
        if column.name in macro.parameters:
            column.replace(exp.Parameter(this=column.name))
    holder = exp.Tuple(expressions=[expand(holder.expressions[0], macros)])
    given = dict(zip(macro.parameters, arguments, strict=True))
    for parameter in list(holder.find_all(exp.Parameter)):
        _put(parameter, given[parameter.name].copy())
    body: exp.Expr = holder.expressions[0]
    return body.pop()


def fill(tree: exp.Expr, values: Values) -> None:
    """Put a value for each `$name`. A list is spliced in."""
    for placeholder in list(tree.find_all(exp.Placeholder)):
        value = values[placeholder.name]
        if isinstance(value, exp.Expr):
            _put(placeholder, value.copy())
        else:
            placeholder.replace([item.copy() for item in value])


def switches_in(tree: exp.Expr) -> list[exp.Placeholder]:
    """The parameters that stand where a condition does."""
    return [each for each in tree.find_all(exp.Placeholder) if _is_a_condition(each)]


def _is_a_condition(node: exp.Expr) -> bool:
    if isinstance(node.parent, exp.Paren):
        return _is_a_condition(node.parent)
    is_of_a_branch = isinstance(node.parent, exp.If) and node.arg_key == "this"
    return is_of_a_branch or isinstance(node.parent, exp.Connector | exp.Not | exp.Where)


def fold(tree: exp.Expr) -> None:
    """Drop the branches that the options rule out, so that printed SQL holds only what runs."""
    kinds = (exp.Case, exp.Connector, exp.Not, exp.Paren, exp.Mul, exp.Where, exp.Alias)
    for node in reversed(list(tree.find_all(*kinds))):
        if isinstance(node, exp.Where):
            if _constant(node.this):
                node.pop()
        elif isinstance(node, exp.Alias):
            if isinstance(node.this, exp.Column) and node.this.name == node.alias:
                node.replace(node.this)
        elif (folded := _folded(node)) is not None:
            _put(node, folded)
    for node in list(tree.find_all(exp.Paren)):
        if isinstance(node.parent, _NEED_NO_BRACKETS):
            node.replace(node.this)


def _constant(node: exp.Expr) -> bool | None:
    return bool(node.this) if isinstance(node, exp.Boolean) else None


def _folded(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Case):
        return _folded_case(node)
    if isinstance(node, exp.Mul):
        # A product with 1e0 stays, since it makes a double.
        return node.left if node.right == exp.Literal.number(1) else None
    if isinstance(node, exp.Connector):
        decisive = isinstance(node, exp.Or)
        for side, other in ((node.left, node.right), (node.right, node.left)):
            if _constant(side) is not None:
                return side if _constant(side) == decisive else other
    elif (value := _constant(node.this)) is not None:
        return exp.Boolean(this=value != isinstance(node, exp.Not))
    return None


def _folded_case(case: exp.Case) -> exp.Expr | None:
    live = [branch for branch in case.args["ifs"] if _constant(branch.this) is not False]
    if not live:
        # A bare NULL would lack a type. Only numbers are ever switched off.
        return case.args.get("default") or exp.cast(exp.Null(), "DOUBLE")
    for position, branch in enumerate(live):
        if _constant(branch.this):
            outcome: exp.Expr = branch.args["true"]
            if position == 0:
                return outcome
            case.set("default", outcome)
            live = live[:position]
            break
    default: exp.Expr | None = case.args.get("default")
    if isinstance(default, exp.Null):
        case.set("default", None)
    elif isinstance(default, exp.Column) and all(each.args["true"] == default for each in live):
        return default
    case.set("ifs", live)
    return None
