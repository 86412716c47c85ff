-- Each row with its score rounded down to the requested decimals, or set to NULL if the row's count is NULL.
-- A plain FLOOR would be wrong, as 0.29 * 100 is just under 29 in floating point. So the score is rounded to the
-- nearest decimal, and lowered one unit if that exceeds it. Past 4e15 units a double is too coarse to round.
WITH near_decimal AS (
  SELECT
    *,
    CASE
      WHEN $rounds AND ABS(evalsql_score) < 4e15 / $scale THEN FLOOR(evalsql_score * $scale + 0.5)
    END AS units
  FROM predictions
)

SELECT
  *,
  CASE
    WHEN $counted AND evalsql_count IS NULL THEN NULL
    WHEN NOT $rounds OR units IS NULL THEN evalsql_score
    WHEN units / $scale > evalsql_score THEN (units - 1) / $scale
    ELSE units / $scale
  END AS kept_score,
  CASE WHEN $weighted THEN evalsql_weight END AS weight
FROM near_decimal
