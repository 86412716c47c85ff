"""The rows of a long result that a screen shows. A gate that fails shows its failures."""

from typing import NamedTuple

from evalsql._output.view import Row, View

MAX_ROWS = 40
LAST_ROWS = 5


class Excerpt(NamedTuple):
    rows: list[Row]
    last: int = 0
    """How many of `rows` come from the end of the result, after the gap."""
    part: str = ""
    """Words that say which rows these are. Empty if they are all of them."""
    verdict: str = ""
    """A sentence that counts a gate's passes and failures, if some rows are not shown."""


def of(view: View, may_cut: bool = True, last: int = LAST_ROWS) -> Excerpt:
    total = len(view.relation)
    if not may_cut or total <= MAX_ROWS:
        return Excerpt(list(view.rows()))
    if view.is_gate and (failures := view.failures):
        part = f"the first {MAX_ROWS} failures" if failures > MAX_ROWS else "only the failures"
        verdict = f"Of {total:,} rows, {failures:,} failed and {total - failures:,} passed."
        return Excerpt(list(view.failed.rows(MAX_ROWS)), 0, part, verdict)
    rows: list[Row] = [*view.rows(MAX_ROWS - last), *view.rows(last, total - last)]
    verdict = f"All {total:,} rows passed." if view.is_gate else ""
    return Excerpt(rows, last, f"{MAX_ROWS} of {total:,} rows", verdict)
