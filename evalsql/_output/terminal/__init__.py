"""Results for a person at a terminal. Text may be shortened to fit; a number never is."""

from evalsql._output.terminal import cards, class_matrices, class_tables, matrices, tables
from evalsql._output.terminal.layout import MAX_ROWS
from evalsql._output.view import View

__all__ = ["MAX_ROWS", "render"]

_FORMS = {"matrix": matrices, "class_matrix": class_matrices, "class_table": class_tables}


def render(view: View, width: int, way_to_all: str, may_cut: bool = True) -> str:
    total = len(view.relation)
    if total and view.look.form in _FORMS:
        return str(_FORMS[view.look.form].render(view, width, way_to_all, may_cut))
    if total == 1 and view.look.paragraphs:
        return cards.render(view, next(view.rows()), width)
    return tables.render(view, width, way_to_all, may_cut)
