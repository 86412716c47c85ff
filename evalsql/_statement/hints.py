"""What an engine's planner must be told about some steps, so that it does no work twice."""

from evalsql._commands.request import Request
from evalsql._sql.composer import Hints
from evalsql._sql.spelling import TextDialect
from evalsql._statement.source_sql import SourceSql

_FENCES = {
    "postgres": "OFFSET 0",
    "sqlite": "LIMIT -1 OFFSET 0",
    "mysql": "LIMIT 18446744073709551615",
}
# Small steps that are kept in memory, since each of their readers would scan the source again.
_SMALL_AND_REREAD = ["numbered_bins", "baseline_curves", "fit_logits"]
# Kept too, or DuckDB would keep the wider rows before these, with the scores of all classes.
_NARROW = ["class_slots", "tag_slots"]
# Fenced, or the formula that parses a tag would be written out again for each of its uses.
_READING_TAGS = ["tag_parts", "unquoted_tags", "spelled_tags"]


def hints_for(
    request: Request, outputs: list[str], source: SourceSql, dialect: TextDialect
) -> Hints:
    if dialect.name == "duckdb":
        # The plan for lists reads the cases three times, and they are sorted if they need numbers.
        numbered = ["tag_cases"] if request.pipeline.by_unit else []
        return Hints(source.rereadable, _SMALL_AND_REREAD + _NARROW + numbered)
    if dialect.name != "postgres":
        fence = _FENCES.get(dialect.name, "")
        return Hints(fence=fence, fenced=_READING_TAGS if fence else [])
    # A score would be converted again for each of its many uses in the sums of this warning.
    sums_rows = "evalsql_auc_margin" in outputs and not request.input.sorts_scores
    fenced = _READING_TAGS + (["predictions", "cases"] if sums_rows else [])
    if source.is_checked:
        return Hints(source.rereadable, _SMALL_AND_REREAD, _FENCES["postgres"], fenced)
    # As a fence, ORDER BY lets a filter on a view through to the table's index; OFFSET does not.
    return Hints(fence="ORDER BY 1", fenced=fenced)
