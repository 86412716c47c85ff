-- The rows counted by score first, so that only the counts are judged.
--
-- Replaces: cases
-- Valid when: duckdb, equal_weights, one_model, may_merge
-- Faster when: few_scores
WITH counted AS (
  SELECT
    $keys,
    evalsql_score,
    SUM(evalsql_label) AS positive_rows,
    COUNT(evalsql_label) AS labelled_rows,
    COUNT(*) AS all_rows
  FROM predictions
  GROUP BY $keys, evalsql_score
),

judged AS (
  SELECT *, evalsql_score IS NOT NULL AND labelled_rows > 0 AS is_usable FROM counted
)

SELECT
  $keys,
  CASE WHEN is_usable THEN evalsql_score END AS score,
  as_double(CASE WHEN is_usable THEN positive_rows ELSE 0 END) AS pos,
  as_double(CASE WHEN is_usable THEN labelled_rows - positive_rows ELSE 0 END) AS neg,
  CASE WHEN is_usable THEN labelled_rows ELSE 0 END AS n,
  CASE WHEN is_usable THEN all_rows - labelled_rows ELSE all_rows END AS n_excluded
FROM judged
