-- Each row with its score rounded down to --decimals. A row whose count is NULL loses its score.
-- A score is compared with the nearest decimal, because 0.29 * 100 rounds to less than 29.
-- Past 4e15 units a double has no fraction left to round, so the score stays as it is.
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
