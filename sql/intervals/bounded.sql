-- The effective sample size of a bounded metric, treated as a proportion of its range with the same variance.
--
-- For each metric of the kind: bounded
SELECT
  -- The fallback size, used if the variance is about 0. It comes from how much one cluster can change the metric.
  CASE
    WHEN is_counted() THEN ratio(span(), one_cluster_step())
    ELSE ratio(positives + negatives, GREATEST(pos_unit, neg_unit))
  END AS metric_least_size,
  variance_on_own_scale(on_unit_scale(metric) * (1 - on_unit_scale(metric))) AS metric_most_variance,
  CASE
    WHEN metric_most_variance < variance_on_own_scale(1e-12) THEN metric_least_size
    WHEN metric_variance <= 1e-9 * POWER(ratio(span(), metric_least_size), 2) THEN metric_least_size
    WHEN $stratified AND NOT is_counted()
    THEN ratio(metric_most_variance, metric_variance + variance_of_unseen(metric_unseen))
    ELSE corrected_size(metric_clusters, ratio(metric_most_variance, metric_variance), metric_least_size)
  END AS metric_size
FROM cluster_sums
