-- The mean score beside the observed rate of positives, per bin of scores.
WITH all_bins AS (
  SELECT
    *,
    SUM(n) OVER same AS group_n,
    excluded_share(
      cases_covered(SUM(n) OVER same, SUM(positives + negatives) OVER same), SUM(n_excluded) OVER same
    ) AS share_excluded
  FROM measures
  WINDOW same AS (PARTITION BY $keys)
)

SELECT
  $keys,
  evalsql_place,
  evalsql_place AS bin,
  CASE WHEN $quantile THEN least_score ELSE (evalsql_place - 1) / $bins END AS score_low,
  CASE WHEN $quantile THEN greatest_score ELSE evalsql_place / $bins END AS score_high,
  n,
  share_excluded AS excluded_rate,
  mean_score,
  prevalence AS observed_rate,
  prevalence_low AS observed_rate_low,
  prevalence_high AS observed_rate_high
FROM all_bins
WHERE evalsql_place IS NOT NULL AND positives IS NOT NULL OR is_kept_empty(group_n) AND evalsql_place IS NULL
