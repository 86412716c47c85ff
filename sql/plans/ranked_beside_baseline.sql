-- Each case's place in the baseline, as its rank among all cases less that on its own side.
--
-- Replaces: beside_baseline
-- Valid when: duckdb, equal_weights
-- Faster when: many_scores
WITH scored_cases AS (
  SELECT $keys, score, flagged_pos FROM cases WHERE score IS NOT NULL
),

side_ranks AS (
  SELECT
    *,
    RANK() OVER own - 1 AS own_below,
    COUNT(*) OVER own AS own_upto,
    COUNT(*) OVER (own ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS own_total,
    RANK() OVER everyone - RANK() OVER side AS others_below,
    COUNT(*) OVER everyone - COUNT(*) OVER side AS others_upto,
    COUNT(*) OVER (everyone ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    - COUNT(*) OVER (side ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS others
  FROM scored_cases
  WINDOW
    own AS (PARTITION BY $keys ORDER BY score),
    side AS (PARTITION BY $pooled, evalsql_side ORDER BY score),
    everyone AS (PARTITION BY $pooled ORDER BY score)
)

SELECT
  $keys,
  score,
  as_double(1) AS pos,
  flagged_pos,
  1 AS n,
  0 AS n_excluded,
  own_below,
  own_upto,
  own_total,
  COALESCE(of_baseline(own_below), others_below) AS base_below,
  COALESCE(of_baseline(own_upto), others_upto) AS base_upto,
  COALESCE(of_baseline(own_total), others) AS base_total
FROM side_ranks

UNION ALL

SELECT
  $keys,
  score, pos, flagged_pos, n, n_excluded,
  NULL AS own_below,
  NULL AS own_upto,
  NULL AS own_total,
  NULL AS base_below,
  NULL AS base_upto,
  NULL AS base_total
FROM cases
WHERE score IS NULL
