-- Each case's midrank among all cases, less its midrank in its own class.
--
-- Replaces: placements
-- Valid when: duckdb, equal_weights
-- Faster when: many_rows
WITH paired AS (
  SELECT $keys, cluster_key, score, rival, pos > 0 AS is_positive FROM cases WHERE score IS NOT NULL
)

SELECT
  $keys,
  cluster_key,
  score,
  rival,
  CAST(is_positive AS DOUBLE) AS pos,
  CAST(NOT is_positive AS DOUBLE) AS neg,
  1 AS n,
  0 AS n_excluded,
  as_double(RANK() OVER a_all + COUNT(*) OVER a_all - RANK() OVER a_own - COUNT(*) OVER a_own) / 2
    AS below_a,
  as_double(RANK() OVER b_all + COUNT(*) OVER b_all - RANK() OVER b_own - COUNT(*) OVER b_own) / 2
    AS below_b
FROM paired
WINDOW
  a_all AS (PARTITION BY $keys ORDER BY score),
  a_own AS (PARTITION BY $keys, is_positive ORDER BY score),
  b_all AS (PARTITION BY $keys ORDER BY rival),
  b_own AS (PARTITION BY $keys, is_positive ORDER BY rival)

UNION ALL

SELECT $keys, cluster_key, score, rival, pos, neg, n, n_excluded, NULL AS below_a, NULL AS below_b
FROM cases
WHERE score IS NULL
