-- Chao's estimate of how many distinct scores there are, from how many in a sample recur.
-- It only chooses a plan, so a poor estimate costs time and never changes a result.
WITH repeats AS (
  SELECT COUNT(*) AS times FROM raw_scores GROUP BY evalsql_raw
)

SELECT
  COUNT(*) + POWER(COUNT_IF(times = 1), 2) / (2 * COUNT_IF(times = 2) + 1) AS distinct_scores
FROM repeats
