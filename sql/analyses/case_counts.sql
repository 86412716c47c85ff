-- How many cases have each label, score and weight. A case with no count is one without a score.
-- A score is compared with the nearest decimal, because 0.29 * 100 rounds to less than 29.
WITH near_decimal AS (
  SELECT
    *,
    CASE
      WHEN $rounds AND ABS(evalsql_score) < 4e15 / $scale THEN FLOOR(evalsql_score * $scale + 0.5)
    END AS units
  FROM predictions
),

lowered AS (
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
),

tallies AS (
  SELECT
    $keys,
    evalsql_label,
    kept_score,
    $weight_key,
    CASE WHEN $counted THEN SUM(COALESCE(evalsql_count, 1)) ELSE COUNT(*) END AS tally,
    MIN(low_mark) AS least_mark,
    MAX(high_mark) AS greatest_mark
  FROM lowered
  GROUP BY $keys, evalsql_label, kept_score, $weight_key
)

SELECT
  $keys,
  CASE
    WHEN $marked AND is_faulty(
      MIN(least_mark) OVER same, MAX(greatest_mark) OVER same,
      SUM(evalsql_label) OVER same, SUM(1 - evalsql_label) OVER same
    ) THEN NULL
    ELSE evalsql_label
  END AS label,
  CASE WHEN $lower_is_positive AND gives_scores() THEN 0 - kept_score ELSE kept_score END AS score,
  $weight_key,
  tally AS evalsql_count
FROM tallies
WINDOW same AS (PARTITION BY $keys)
