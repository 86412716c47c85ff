"""Python whose plain translation would mean something else in Jinja or in dbt 2."""

import math
import re
from dataclasses import dataclass, field

from tools.to_jinja import Translator

PAIRS = [("a", 1), ("b", 2)]
PREFIXES = ("x", "a")
VOWELS = frozenset("ae")
CASES = []
"""Each function with one list of arguments. Python's own answer is the right one."""


def on(*inputs):
    def add(function):
        CASES.extend((function, each if isinstance(each, tuple) else (each,)) for each in inputs)
        return function

    return add


def translated():
    """The text of the macros, and each function's name among them."""
    translator = Translator({}, [])
    names = {function: translator.macro_for(function) for function, _ in CASES}
    return "".join(translator.macros[__name__]), names


@on(["b", "A", "a", "B"], ["a", "B"], [2, 1.5, -1], [["a", 2], ["B", 1]])
def ordering(items):
    ends = [min(items), max(items), min(items[0], items[1]), max(items[:0], default=7)]
    return [sorted(items), sorted(items, reverse=True), ends]


@dataclass
class Basket:
    label: str = ""
    held: list = field(default_factory=list)


@on("a")
def changed_records(label):
    first, second = Basket(), Basket()
    same = first
    same.label = label
    same.held.append(1)
    return [first.label, first.held, second.label, second.held]


@on(["b", "a", "b"])
def same_value(keys):
    return list(dict.fromkeys(keys, "x").items())


@on(-1, 0, 15, 99)
def chained(x):
    return [0 <= x <= 15, 20 > x > 1, x == x == 0]


@on("1_000", " 1.5 ", "-.5", "1E-7", "5.", 3, True)
def to_float(value):
    return [float(value), float("-Infinity") == -math.inf]


@on("007", " +7 ", "-1_0", "9007199254740993", 2.7, -2.7, True)
def to_int(value):
    return int(value)


@on(1e-7, -1.25e-5, 0.0001, 1e15, 1e16, -1.5e300, 5e-324, 0.1, 3, True, None, "É😀", math.inf)
def to_text(value):
    return [str(value), f"{value}", f"<{[value][0]}>", len("😀")]


@on(2000, -1234567, 12, 0.125, 1234.5678, 0.00001234)
def formats(x):
    return f"{x:,}"


@on(2.0, -2.0, 2.5, -0.5, 1e300, math.inf)
def wholeness(x):
    return x.is_integer()


@on((7, 2), (-7, 2), (7, -2), (-7, -2), (6, -3), (-7.5, 2), (7.5, -2))
def division(a, b):
    return [a // b, a % b, a / b]


@on([True, True, False], [0.5, 1], [])
def totals(items):
    return [sum(items), any(items), all(items), bool(items), next(iter(items), "none")]


@on((["a", "b"], ["b", "a", "a"]), (["a"], ["A"]), ([1, 2.5], [2.5, 1, 1.0]))
def sets(a, b):
    seen = set(b)
    seen.add(a[0])
    return [set(a) == set(b), {*a} != {x for x in b if x}, sorted(seen), a[0] in VOWELS]


def _grow(items):
    items += ["inner"]


def _names(first, **others):
    return [first, list(others)]


@on({"z": 1, "first": 2, "a": 3, "m": 4})
def keywords(given):
    return _names(y=0, b=0, **given)


@on("x")
def aliasing(item):
    first = [item]
    second = first
    second += (item, item)
    _grow(first)
    text, pair, twice = item, (1, 2), [0] * 2
    same_pair = pair
    text += "y"
    pair += (3,)
    twice += [1]
    return [first, second, text, item, pair, same_pair, twice]


@on("a")
def tuples(text):
    return [(text, 1) in PAIRS, text.startswith(PREFIXES), isinstance(PREFIXES, list)]


@on(True, 1, 1.0, "a", [1], {"a": 1}, None)
def types(x):
    numbers = [isinstance(x, int), isinstance(x, bool), isinstance(x, int | float)]
    return [numbers, isinstance(x, list | tuple), isinstance(x, dict), x is None, x is not True]


@on("a", "ab", "ab\n", "ba", "")
def matching(text):
    whole, start = re.fullmatch("(a)|(ab)", text), re.match("(?i)A(b)?", text)
    found = re.search("b(a)?", text)
    groups = [whole and whole.groups(), start and start[1], found and found.group(0)]
    ends = [re.sub("[b$]$", "!", text), re.sub(r"b\Z", "!", text)]
    return [groups, ends, re.fullmatch("(?s)a.*", text) is None]


@on("x.a[1].bc", "", "a")
def finding(text):
    found = [re.findall(r"\.(\w+)|\[(\d)\]", text), re.findall(r"(a)|b", text)]
    rest = [re.split(r"(\W)", text), re.sub(r"(\w)\.", r"\1$", text), re.escape(text)]
    return [found, re.findall(r"[a-z]+", text), rest]


@on("Straße ΟΔΟΣ", " a,b,,c ", "12", "")
def text_methods(text):
    cased = [text.casefold(), text.lower(), text.upper(), text.isdigit(), text.count(",")]
    cut = [text.split(), text.split(",", 1), text.rsplit(",", 1), text.partition(",")]
    ends = [text.strip(), text.lstrip(), text.rstrip("2 "), text.ljust(3, "0"), text.rjust(3, "0")]
    less = [text.removeprefix("1"), text.removesuffix("2"), text.removesuffix("")]
    return [cased, cut, ends, less, text.splitlines(), text.replace(",", "'"), text.endswith("2")]


@on(1)
def collection_methods(x):
    items, entries = [3, x], {"z": x, "items": 2}
    copied = entries.copy()
    items.insert(0, 5)
    items.remove(3)
    items.extend([7, 8])
    entries.setdefault("a", []).append(items.pop())
    entries["b"] = entries["z"]
    views = [list(entries.keys()), list(entries.values()), list(copied.items())]
    return [items, items.index(7), views, entries.get("y"), list(enumerate(items, start=1))]


@on([1, 2, 3])
def loops(items):
    seen = []
    for item in items:
        if item == 1:
            first = item
            continue
        low, high = first, item
        seen.append([low, high])
    for each in items:
        if each == 2:
            return [seen, item, high]
    return None


@on([[1, 2], [], [0, 3]])
def shadowing(items):
    loop, made = 10, 20
    inner = [[items + loop + made for items in items] for items in items]
    return [inner, [each for each in items if each if 6 / len(each) > 1], items]
