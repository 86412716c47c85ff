-- For an engine that has a binary search among the thresholds.
SELECT
  $keys,
  score AS case_score,
  CASE WHEN $gives_scores THEN band_of(score, $rising_cutoffs) ELSE score END AS band,
  pos, neg, n, n_excluded
FROM cases
