-- For DuckDB, which merges the sorted scores with the thresholds.
SELECT
  $keys,
  score AS case_score,
  CASE WHEN $gives_scores THEN cutoff ELSE score END AS band,
  pos, neg, n, n_excluded
FROM cases
ASOF LEFT JOIN thresholds ON score >= cutoff
