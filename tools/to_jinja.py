"""Translates plain Python functions into dbt macros, so that dbt runs the code that Python runs.

It takes assignments, `if`, `for`, `return`, `raise`, comprehensions, f-strings, `re`, and the
methods of strings, lists and dicts. A record becomes a dict. Anything else is refused, by line.
"""

import ast
import dataclasses
import inspect
import json
import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any

_OPERATORS = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.And: "and", ast.Or: "or", ast.Not: "not ", ast.USub: "-"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"},
}
# By Python's name: the first argument, then the others.
_BUILT_IN = {
    **{name: f"({{}} | {name})" for name in ("abs", "float", "int", "list", "max", "min", "sum")},
    "all": "({} | reject | list | length == 0)",
    "any": "({} | select | list | length > 0)",
    "enumerate": "evalsql._enumerated({})",
    "iter": "{}",
    "len": "({} | length)",
    "next": "({} | first)",
    "set": "({} | unique(case_sensitive=true) | list)",
    "sorted": "({} | sort({}))",
    "str": "({} | string)",
}
_SAME_NAME = {dict: "dict", range: "range", zip: "zip", dataclasses.replace: "dict"}
_IS_LIST = "({0} is sequence and {0} is not string and {0} is not mapping)"
_TYPE_TESTS = {
    **{"str": "({0} is string)", "bool": "({0} is boolean)", "float": "({0} is float)"},
    **{"int": "({0} is integer)", "Iterable": "({0} is iterable)", "Mapping": "({0} is mapping)"},
    **{"list": _IS_LIST, "list | tuple": _IS_LIST},
}


def literal(value: Any) -> str:
    if dataclasses.is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return f'evalsql._float("{value}")'
    return "none" if value is None else json.dumps(value)


def table(entries: Mapping[str, Any]) -> str:
    """A dict with an entry a line."""
    return "{\n" + "".join(f"  {literal(k)}: {literal(v)},\n" for k, v in entries.items()) + "}"


def macro(name: str, parameters: Iterable[str], lines: Iterable[str]) -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{{% macro {name}({', '.join(parameters)}) %}}\n{body}\n{{% endmacro %}}\n"


def returning(value: str) -> str:
    return f"{{{{ return({value}) }}}}"


class Translator:
    def __init__(self, primitives: Mapping[Any, str], classes: Sequence[type]) -> None:
        """`classes` have the only methods and properties that translated code may use."""
        self.macros: dict[str, list[str]] = defaultdict(list)
        """By the module that they come from."""
        self._names: dict[int, str] = {id(each): name for each, name in primitives.items()}
        members = {n: m for each in classes for n, m in vars(each).items() if n[0] != "_"}
        self.methods = {n: m for n, m in members.items() if isinstance(m, FunctionType)}
        self.properties = {n: m.fget for n, m in members.items() if isinstance(m, property)}

    def macro_for(self, thing: Any, module: str = "", name: str = "") -> str:
        """The macro that stands for a function, a record's constructor or a constant."""
        if id(thing) not in self._names:
            if callable(thing):
                module, name = thing.__module__, thing.__name__
            own = f"_{module.rpartition('.')[2]}_{name.lstrip('_')}"
            assert own not in self._names.values(), f"Two macros would be called {own}"
            self._names[id(thing)] = own
            if isinstance(thing, FunctionType):
                made = _Function(self, thing, own).macros()
            elif isinstance(thing, type):
                made = [self._constructor(thing, own)]
            else:
                text = table(thing) if isinstance(thing, Mapping) else literal(thing)
                made = [macro(own, [], [returning(text)])]
            self.macros[module] += made
        return "evalsql." + self._names[id(thing)]

    def _constructor(self, record: Any, name: str) -> str:
        signature = inspect.signature(record).parameters
        assert not self.properties.keys() & signature, f"A field of {name} is named like a property"
        defaults = {n: p.default for n, p in signature.items() if p.default is not p.empty}
        for each in dataclasses.fields(record) if dataclasses.is_dataclass(record) else ():
            if each.default_factory is not dataclasses.MISSING:
                defaults[each.name] = each.default_factory()
        parameters = [f"{n}={literal(defaults[n])}" if n in defaults else n for n in signature]
        fields = ", ".join(f'"{n}": {n}' for n in signature)
        return macro(name, parameters, [returning(f"{{{fields}}}")])


def _names_in(nodes: Iterable[ast.AST], context: Any = ast.expr_context) -> list[str]:
    found = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return [each.id for each in found if isinstance(each.ctx, context)]


class _Function:
    def __init__(self, translator: Translator, function: FunctionType, name: str) -> None:
        self._translator, self._function, self._name = translator, function, name
        (tree,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        assert isinstance(tree, ast.FunctionDef)
        self._tree = tree
        parameters = list(inspect.signature(function).parameters)
        self._locals = {*parameters, *_names_in(tree.body, ast.Store)}
        # Jinja forgets what a loop assigns, unless that is kept in a namespace.
        everywhere = parameters + _names_in(tree.body)
        self._carried = {
            name
            for loop in ast.walk(tree)
            if isinstance(loop, ast.For)
            for step in ast.walk(loop)
            if isinstance(step, ast.Assign | ast.AugAssign)
            for name in _names_in(getattr(step, "targets", None) or [step.target], ast.Store)
            if everywhere.count(name) > _names_in([loop]).count(name)
        }
        self._lifted: list[str] = []

    def macros(self) -> list[str]:
        parameters, lines = [], []
        for each in inspect.signature(self._function).parameters.values():
            name = self._local(each.name, plain=True)
            if each.kind is each.VAR_KEYWORD:
                lines.append(f"{{% set {name} = kwargs %}}")
            else:
                is_required = each.default is each.empty
                parameters.append(name if is_required else f"{name}={literal(each.default)}")
        if self._carried:
            given = sorted(self._carried.intersection(parameters))
            lines.append(f"{{% set kept = namespace({', '.join(f'{n}={n}' for n in given)}) %}}")
        lines += self._block(self._tree.body)
        lines += [] if isinstance(self._tree.body[-1], ast.Return) else [returning("none")]
        return [macro(self._name, parameters, lines), *self._lifted]

    def _refuse(self, node: Any) -> SyntaxError:
        code = self._function.__code__
        place = f"{code.co_filename}:{code.co_firstlineno + node.lineno - 1}"
        return SyntaxError(f"{place}: dbt has no form of `{ast.unparse(node)}`")

    def _local(self, name: str, plain: bool = False) -> str:
        name = "this" if name == "self" else name
        return f"kept.{name}" if name in self._carried and not plain else name

    def _block(self, statements: Sequence[ast.stmt], indent: str = "") -> Iterator[str]:
        return (indent + line for each in statements for line in self._statement(each))

    def _statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                yield f"{{% do {self._value(value)} %}}"
            case ast.Assign([ast.Subscript(owner, key)], value):
                entry = f"{self._value(key)}: {self._value(value)}"
                yield f"{{% do {self._value(owner)}.update({{{entry}}}) %}}"
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if isinstance(target, ast.Tuple) and self._carried & {*_names_in([target])}:
                    raise self._refuse(node)
                yield f"{{% set {self._target(target)} = {self._value(value)} %}}"
            case ast.AugAssign(ast.Name(name), ast.Add(), value):
                total = self._local(name)
                yield f"{{% set {total} = {total} + {self._value(value)} %}}"
            case ast.If(test, body, otherwise):
                yield f"{{% if {self._value(test)} %}}"
                yield from self._block(body, "  ")
                yield from ["{% else %}", *self._block(otherwise, "  ")] if otherwise else []
                yield "{% endif %}"
            case ast.For(target, items, body, []) if not self._carried & {*_names_in([target])}:
                yield f"{{% for {self._target(target)} in {self._value(items)} %}}"
                yield from self._block(body, "  ")
                yield "{% endfor %}"
            case ast.Continue():
                yield "{% continue %}"
            case ast.Return(value):
                yield returning("none" if value is None else self._value(value))
            case ast.Raise(ast.Call(_, [message])):
                yield f"{{{{ evalsql._refuse({self._value(message)}) }}}}"
            case _:
                raise self._refuse(node)

    def _target(self, node: ast.expr) -> str:
        if isinstance(node, ast.Tuple):
            return ", ".join(map(self._target, node.elts))
        return self._value(node)

    def _global(self, node: ast.expr) -> Any:
        """What a name outside the function stands for; the node itself if it is no such name."""
        if isinstance(node, ast.Name) and node.id not in self._locals:
            return eval(node.id, self._function.__globals__)
        if isinstance(node, ast.Attribute) and isinstance(
            owner := self._global(node.value), ModuleType | type
        ):
            return getattr(owner, node.attr)
        return node

    def _value(self, node: ast.expr) -> str:
        value: Callable[[Any], str] = self._value
        if (found := self._global(node)) is not node:
            if isinstance(found, str | int | float):
                return literal(found)
            name = ast.unparse(node).rpartition(".")[2]
            return self._translator.macro_for(found, self._function.__module__, name) + "()"
        match node:
            case ast.Constant(constant):
                return literal(constant)
            case ast.Name(name):
                return self._local(name)
            case ast.Attribute(owner, name) if name in self._translator.properties:
                getter = self._translator.macro_for(self._translator.properties[name])
                return f"{getter}({value(owner)})"
            case ast.Attribute(owner, name):
                return value(owner) + (f'["{name}"]' if hasattr(dict, name) else f".{name}")
            case ast.Subscript(owner, ast.Slice(low, high, step)):
                ends = ("" if each is None else value(each) for each in (low, high, step))
                return f"{value(owner)}[{':'.join(ends)}]"
            case ast.Subscript(owner, key):
                return f"{value(owner)}[{value(key)}]"
            case ast.BoolOp(operator, sides):
                return "(" + f" {_OPERATORS[type(operator)]} ".join(map(value, sides)) + ")"
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return f"({value(left)} {_OPERATORS[type(operator)]} {value(right)})"
            case ast.UnaryOp(operator, operand):
                return f"({_OPERATORS[type(operator)]}{value(operand)})"
            case ast.Compare(left, operators, others):
                pairs = zip(operators, others, strict=True)
                rest = "".join(f" {_OPERATORS[type(sign)]} {value(each)}" for sign, each in pairs)
                return f"({value(left)}{rest})"
            case ast.IfExp(test, body, otherwise):
                return f"({value(body)} if {value(test)} else {value(otherwise)})"
            case ast.JoinedStr(pieces):
                return "(" + " ~ ".join([*map(value, pieces), '""'][: max(len(pieces), 2)]) + ")"
            case ast.FormattedValue(inner, -1, spec):
                return (
                    f'("{{:" ~ {value(spec)} ~ "}}").format({value(inner)})'
                    if spec
                    else value(inner)
                )
            case ast.Tuple(items) if not any(isinstance(each, ast.Starred) for each in items):
                return f"({', '.join(map(value, items))}{',' * (len(items) == 1)})"
            case ast.List(items) if any(isinstance(each, ast.Starred) for each in items):
                runs = (
                    f"({value(each.value)} | list)"
                    if isinstance(each, ast.Starred)
                    else f"[{value(each)}]"
                    for each in items
                )
                return "(" + " + ".join(runs) + ")"
            case ast.List(items):
                return f"[{', '.join(map(value, items))}]"
            case ast.Dict(keys, values) if None in keys:
                runs = (
                    f"({value(v)}.items() | list)" if k is None else f"[({value(k)}, {value(v)})]"
                    for k, v in zip(keys, values, strict=True)
                )
                return f"dict({' + '.join(runs)})"
            case ast.Dict(keys, values):
                entries = (f"{value(k)}: {value(v)}" for k, v in zip(keys, values, strict=True))
                return "{" + ", ".join(entries) + "}"
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._comprehension(item, loops)
            case ast.SetComp(item, loops):
                return _BUILT_IN["set"].format(self._comprehension(item, loops))
            case ast.DictComp(key, item, loops):
                return f"dict({self._comprehension(ast.Tuple([key, item]), loops)})"
            case ast.Call():
                return self._call(node)
        raise self._refuse(node)

    def _call(self, node: ast.Call) -> str:
        called = self._global(node.func)
        if called is isinstance:
            return _TYPE_TESTS[ast.unparse(node.args[1])].format(self._value(node.args[0]))
        given = [self._value(each) for each in node.args]
        given += [f"{k.arg + '=' if k.arg else '**'}{self._value(k.value)}" for k in node.keywords]
        if isinstance(called, ast.Attribute):
            owner, method = self._value(called.value), self._translator.methods.get(called.attr)
            if method is None:
                return f"{owner}.{called.attr}({', '.join(given)})"
            called, given = method, [owner, *given]
        module = getattr(called, "__module__", None) or ""
        if called in _SAME_NAME:
            name = _SAME_NAME[called]
            given = [each for each in given if not each.startswith("strict=")]
        elif module == "builtins" and called.__name__ in _BUILT_IN:
            pattern = _BUILT_IN[called.__name__]
            if len(given) > pattern.count("{}"):
                raise self._refuse(node)
            return pattern.format(given[0], ", ".join(given[1:]))
        elif module == re.__name__:
            name = f"modules.re.{called.__name__}"
        elif module.startswith("evalsql"):
            name = self._translator.macro_for(called)
        else:
            raise self._refuse(node)
        return f"{name}({', '.join(given)})"

    def _comprehension(self, item: ast.expr, loops: list[ast.comprehension]) -> str:
        """A macro of its own, since Jinja has no loop inside an expression."""
        bound = _names_in([item, *loops], ast.Store)
        read = dict.fromkeys(_names_in([item, *loops]))
        free = [name for name in read if name in self._locals and name not in bound]
        call = ", ".join(map(self._local, free))
        carried, self._carried = self._carried, set()
        opening = [
            f"{{% for {self._target(loop.target)} in {self._value(loop.iter)}"
            + "".join(f" if {self._value(test)}" for test in loop.ifs)
            + " %}"
            for loop in loops
        ]
        adding = f"  {{% do made.append({self._value(item)}) %}}"
        lines = ["{% set made = [] %}", *opening, adding, "{% endfor %}" * len(loops)]
        name = f"{self._name}_{len(self._lifted) + 1}"
        self._lifted.append(macro(name, map(self._local, free), [*lines, returning("made")]))
        self._carried = carried
        return f"evalsql.{name}({call})"
