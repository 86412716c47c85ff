"""Writes the files in sql/intervals out for each metric that the catalogue gives them to.

There, `metric` in a name stands for the metric's own, and each method of `_Forms` is a function.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations_with_replacement

from sqlglot import exp

from evalsql._metrics import OF_TWO_CLASSES
from evalsql._sql import files
from evalsql._sql.derivatives import ZERO, Formulas, derivative, minus, times, total

_COUNTS = ("tp", "fp", "fn", "tn", "positives", "negatives")


def selects(formulas: Formulas, sums: list[str]) -> Iterator[exp.Query]:
    """Each file once if it names its own columns, and otherwise once for each of its metrics."""
    for path in files.queries_in("intervals"):
        query = files.parsed(path)
        if not any(name.startswith("metric_") for name in query.named_selects):
            yield query
            continue
        for name in (
            name for name, metric in OF_TWO_CLASSES.items() if metric.interval == path.stem
        ):
            yield from _Forms(name, formulas, sums).written(query.copy())


@dataclass
class _Forms:
    _name: str
    _formulas: Formulas
    _sums: list[str]
    _crosses: list[exp.Expr] = field(default_factory=list)

    def written(self, query: exp.Query) -> list[exp.Query]:
        for name in query.find_all(exp.Identifier):
            if name.name.partition("_")[0] == "metric":
                name.set("this", name.name.replace("metric", self._name, 1))
        for call in reversed(list(query.find_all(exp.Anonymous))):
            if call.name in vars(_Forms):
                call.replace(getattr(self, call.name)(*call.expressions))
        slopes = [exp.alias_(slope, f"{self._name}_by_{by}") for by, slope in self._slopes.items()]
        return [query, exp.select(*slopes, *self._crosses).from_("cluster_sums")]

    @cached_property
    def _slopes(self) -> dict[str, exp.Expr]:
        found = {by: derivative(self._name, by, self._formulas) for by in self._sums}
        return {by: slope for by, slope in found.items() if slope != ZERO}

    @property
    def _counts(self) -> list[str]:
        return [name for name in self._slopes if name in _COUNTS]

    def weight_under(self) -> exp.Expr:
        """The sum of the counts that the metric is made of."""
        return total(exp.column(name) for name in self._counts)

    def cluster_weight_under(self) -> exp.Expr:
        return total(exp.column(f"cluster_{name}") for name in self._counts)

    def linearised_variance(self) -> exp.Expr:
        """The sum, over clusters, of the square of how far each moves the metric."""
        squares: list[exp.Expr] = []
        products: list[exp.Expr] = []
        for a, b in combinations_with_replacement(self._slopes, 2):
            self._crosses.append(
                exp.maybe_parse(f"SUM(cross_product(cluster_{a}, cluster_{b}, copies)) AS {a}_{b}")
            )
            names = (f"{self._name}_by_{a}", f"{self._name}_by_{b}", f"{a}_{b}")
            (squares if a == b else products).append(times(*map(exp.column, names)))
        deducted = minus(ZERO, times(exp.Literal.number(2), total(products)))
        return exp.Anonymous(this="excess", expressions=[total(squares), deducted])

    def least_with_one_more(self) -> exp.Expr:
        """The lowest value that the metric takes if `more_NAME` is added to one of its counts."""
        first, *others = map(self._with_more, self._counts)
        return exp.Least(this=first, expressions=others)

    def greatest_with_one_more(self) -> exp.Expr:
        first, *others = map(self._with_more, self._counts)
        return exp.Greatest(this=first, expressions=others)

    def _with_more(self, count: str, name: str = "") -> exp.Expr:
        def changed(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            if node.name == count:
                return exp.paren(total([node, exp.column(f"more_{count}")]))
            is_moved = derivative(node.name, count, self._formulas) != ZERO
            return exp.paren(self._with_more(count, node.name)) if is_moved else node

        return self._formulas[name or self._name].transform(changed)
