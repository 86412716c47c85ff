-- Chao's estimate of the number of distinct scores, from how many occur once and twice in a sample.
-- It only chooses a plan, so a poor estimate costs time and never changes a result.
WITH repeats AS (
  SELECT COUNT(*) AS times FROM raw_scores GROUP BY evalsql_raw
)

SELECT
  COUNT(*) + POWER(as_double(COUNT(CASE WHEN times = 1 THEN 1 END)), 2)
  / (2 * COUNT(CASE WHEN times = 2 THEN 1 END) + 1) AS distinct_scores
FROM repeats
