"""Where the names of a Python function are assigned and read. Jinja's scopes are narrower."""

import ast
from collections.abc import Iterator

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def assigned_in(node: ast.AST) -> set[str]:
    """The names that a node assigns, apart from a comprehension's own variables."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, _Comprehension):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in assigned_in(child)}


def free_in(node: ast.AST) -> list[str]:
    """The names that a node reads, apart from the variables of the loops around each reading."""
    return list(dict.fromkeys(_free(node, set())))


def _free(node: ast.AST, bound: set[str]) -> Iterator[str]:
    inner = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in bound:
        yield node.id
    if isinstance(node, _Comprehension | ast.For):
        for loop in [node] if isinstance(node, ast.For) else node.generators:
            yield from _free(loop.iter, bound)
            bound = bound | assigned_in(loop.target)
            inner = [each for each in inner if each not in (loop, loop.iter)]
            inner += getattr(loop, "ifs", [])
    for child in inner:
        yield from _free(child, bound)


def outliving_a_loop(function: ast.FunctionDef) -> set[str]:
    """The names that may outlive a loop: all that it assigns, and a loop variable read outside."""
    loops = [each for each in ast.walk(function) if isinstance(each, ast.For)]
    variables = {name for loop in loops for name in assigned_in(loop.target)}
    return variables.intersection(free_in(function)) | {
        name
        for loop in loops
        for step in ast.walk(loop)
        if isinstance(step, ast.Assign | ast.AugAssign | ast.AnnAssign)
        for name in assigned_in(step)
    }


def is_set(node: ast.expr, names: set[str]) -> bool:
    match node:
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set") | ast.Attribute(_, "keys")):
            return True
    return isinstance(node, ast.Name) and node.id in names


def sets_in(function: ast.FunctionDef) -> set[str]:
    """The names that are assigned a set, or annotated as one."""
    names: set[str] = set()
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Name(name)], value) if is_set(value, names):
                names.add(name)
            case ast.arg(name, ast.expr() as kind) | ast.AnnAssign(ast.Name(name), kind):
                if ast.unparse(kind).startswith(("set[", "frozenset[")):
                    names.add(name)
    return names
