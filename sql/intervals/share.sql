-- The effective sample size of a proportion: how many independent cases would give it the same variance.
--
-- For each metric of the kind: share
SELECT
  SUM(cross_product(cluster_weight_under(), cluster_weight_under(), copies)) AS metric_weight_squares,
  -- The effective size if the cases within each cluster were perfectly correlated.
  ratio(POWER(weight_under(), 2), metric_weight_squares) AS metric_least_size,
  CASE
    WHEN NOT $by_cluster THEN weight_under()
    WHEN metric_variance = 0 THEN metric_least_size
    ELSE corrected_size(metric_clusters, ratio(metric * (1 - metric), metric_variance), metric_least_size)
  END AS metric_size
FROM cluster_sums
