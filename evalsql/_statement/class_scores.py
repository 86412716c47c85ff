"""SQL over a case's scores for all classes. A template cannot say it, since their number varies."""

from evalsql._commands.options import Options
from evalsql._sql.spelling import CHUNK, TextDialect, by_number, nested


def over_columns(scores: list[str], options: Options, dialect: TextDialect) -> dict[str, str]:
    if not scores:
        unused = ["score_total", "best_score", "least_score", "true_score", "classes_ahead"]
        unused += ["score_squares", "slot_score", "predicted"]
        return {name: "prediction" if name == "predicted" else "1" for name in unused}
    best = " ".join([f"WHEN {score} THEN {at + 1}" for at, score in enumerate(scores)])
    # The square of a tiny or huge score is an error on some engines.
    squares = [
        f"CASE WHEN {each} BETWEEN 1e-20 AND 1 THEN {each} * {each} ELSE 0 END" for each in scores
    ]
    # A tie goes to the class that comes first.
    ahead = [
        f"CASE WHEN {score} > true_score OR ({score} = true_score AND actual_place > {at + 1}) "
        "THEN 1 ELSE 0 END"
        for at, score in enumerate(scores)
    ]
    predicted = dialect.expand("as_short", f"CASE best_score {best} END")
    return {
        "score_total": nested("", " + ", scores),
        "score_squares": nested("", " + ", squares),
        "best_score": nested("MAX" if dialect.name == "sqlite" else "GREATEST", ", ", scores),
        "least_score": nested("MIN" if dialect.name == "sqlite" else "LEAST", ", ", scores),
        "true_score": picked("actual_place", scores),
        "slot_score": picked("slot_place", scores),
        "classes_ahead": nested("", " + ", ahead),
        "predicted": "prediction" if options.predictions else predicted,
    }


def over_a_list(options: Options, dialect: TextDialect) -> dict[str, str]:
    """The same as `over_columns`, for DuckDB's list `all_scores`."""
    is_ahead = "score > true_score OR (score = true_score AND actual_place > place)"
    predicted = dialect.expand("as_short", "LIST_POSITION(all_scores, best_score)")
    is_complete = "LIST_COUNT(all_scores) = LEN(all_scores)"
    return {
        "score_total": f"CASE WHEN {is_complete} THEN LIST_SUM(all_scores) END",
        "score_squares": "LIST_SUM([score * score FOR score IN all_scores])",
        "best_score": "LIST_MAX(all_scores)",
        "least_score": "LIST_MIN(all_scores)",
        "true_score": "all_scores[actual_place]",
        "slot_score": "all_scores[slot_place]",
        "classes_ahead": f"LEN([place FOR score, place IN all_scores IF {is_ahead}])",
        "predicted": "prediction" if options.predictions else predicted,
    }


def picked(place: str, scores: list[str]) -> str:
    branches = [f"WHEN {at + 1} THEN {score}" for at, score in enumerate(scores)]
    chunks = [
        f"WHEN {place} <= {at + CHUNK} THEN CASE {place} {' '.join(branches[at : at + CHUNK])} END"
        for at in range(0, len(scores), CHUNK)
    ]
    return f"CASE {' '.join(chunks)} END" if chunks[1:] else by_number(place, scores)
