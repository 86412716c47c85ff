-- Each case's midrank among all cases, less its midrank in its own class.
-- A step for each sort lets it drop the columns that it has used, so the next moves fewer bytes.
--
-- Replaces: placements
-- Valid when: duckdb, equal_weights
-- Faster when: many_rows
WITH paired AS (
  SELECT $keys, cluster_key, score, rival, pos > 0 AS is_positive FROM cases WHERE score IS NOT NULL
),

-- A first rank plus a last is twice the midrank. It sorts as the score does, so it stands in for that.
ranked_by_a AS (
  SELECT
    $keys, cluster_key, score, rival, is_positive,
    RANK() OVER everyone + COUNT(*) OVER everyone AS rank_a
  FROM paired
  WINDOW everyone AS (PARTITION BY $keys ORDER BY score)
),

placed_by_a AS (
  SELECT
    $keys, cluster_key, score, rival, is_positive,
    as_double(rank_a - RANK() OVER own - COUNT(*) OVER own) / 2 AS below_a
  FROM ranked_by_a
  WINDOW own AS (PARTITION BY $keys, is_positive ORDER BY rank_a)
),

ranked_by_b AS (
  SELECT
    $keys, cluster_key, score, rival, is_positive, below_a,
    RANK() OVER everyone + COUNT(*) OVER everyone AS rank_b
  FROM placed_by_a
  WINDOW everyone AS (PARTITION BY $keys ORDER BY rival)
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
  below_a,
  as_double(rank_b - RANK() OVER own - COUNT(*) OVER own) / 2 AS below_b
FROM ranked_by_b
WINDOW own AS (PARTITION BY $keys, is_positive ORDER BY rank_b)

UNION ALL

SELECT $keys, cluster_key, score, rival, pos, neg, n, n_excluded, NULL AS below_a, NULL AS below_b
FROM cases
WHERE score IS NULL
