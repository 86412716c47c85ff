-- Each case's place in the labelled baseline, looked up and not summed along all the rows.
--
-- Replaces: beside_baseline
-- Valid when: duckdb, equal_weights, no_guard_values
-- Faster when: many_scores
WITH baseline_scores AS (
  SELECT
    ROW(0, $pooled) AS edge_pool,
    score AS edge,
    as_double(COUNT(*)) AS edge_cases,
    as_double(SUM(COUNT(*)) OVER (PARTITION BY $pooled ORDER BY score ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW))
      AS edge_upto,
    as_double(SUM(COUNT(*)) OVER (PARTITION BY $pooled)) AS edge_total
  FROM scored_cases
  WHERE evalsql_side = 1 AND labelled > 0
  GROUP BY $pooled, score
),

narrow_cases AS (
  SELECT $keys, score, CAST(CASE WHEN labelled > 0 THEN pos END AS TINYINT) AS label FROM scored_cases
),

ranked_labels AS (
  SELECT *, (RANK() OVER falling - 1 + COUNT(*) OVER falling) / 2 AS labelled_rank
  FROM narrow_cases
  WINDOW falling AS (PARTITION BY $keys, label IS NULL ORDER BY score DESC)
)

SELECT
  $keys,
  score,
  labelled_rank,
  as_double(score IS NOT NULL) AS mass,
  as_double(COALESCE(label, 0)) AS pos,
  as_double(COALESCE(1 - label, 0)) AS neg,
  as_double(score IS NOT NULL) AS squares,
  as_double(label IS NOT NULL) AS labelled_squares,
  as_double(score IS NOT NULL) AS scored,
  as_double(label IS NOT NULL) AS labelled,
  as_double(score IS NULL) AS unscored,
  -- A score below the whole baseline finds no edge, and is in the first bin whatever the total.
  COALESCE(edge_upto - CASE WHEN score = edge THEN edge_cases ELSE 0 END, 0) AS base_below,
  COALESCE(edge_upto, 0) AS base_upto,
  COALESCE(edge_total, 1) AS base_total
FROM ranked_labels
ASOF LEFT JOIN baseline_scores ON ROW(0, $pooled) IS NOT DISTINCT FROM edge_pool AND score >= edge
