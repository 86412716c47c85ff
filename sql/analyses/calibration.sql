-- The mean score beside the observed rate of positives, per bin of scores.
SELECT
  $keys,
  evalsql_place,
  evalsql_place AS bin,
  CASE WHEN $quantile THEN least_score ELSE (evalsql_place - 1) / $bins END AS score_low,
  CASE WHEN $quantile THEN greatest_score ELSE evalsql_place / $bins END AS score_high,
  n,
  mean_score,
  prevalence AS observed_rate,
  prevalence_low AS observed_rate_low,
  prevalence_high AS observed_rate_high,
  few_clusters
FROM measures
WHERE evalsql_place IS NOT NULL AND positives IS NOT NULL
