-- Wilson's score interval of a share of cases, at its effective size.
-- That is the number of independent cases of equal weight that would give the same variance.
SELECT
  SUM(CASE WHEN cluster_weight_under() > 0 THEN copies ELSE 0 END) AS metric_clusters,
  SUM(cross_product(cluster_weight_under(), cluster_weight_under(), copies)) AS metric_weight_squares,
  -- The size if each cluster told no more than one case does.
  ratio(POWER(weight_under(), 2), metric_weight_squares) AS metric_least_size,
  linearised_variance() AS metric_variance,
  CASE
    WHEN NOT $by_cluster THEN weight_under()
    WHEN metric_variance = 0 THEN metric_least_size
    ELSE corrected_size(metric_clusters, ratio(metric * (1 - metric), metric_variance), metric_least_size)
  END AS metric_size,
  least_with_one_more() AS metric_least,
  greatest_with_one_more() AS metric_greatest,
  size_after_move(metric, metric_least, metric_size) AS metric_least_after,
  size_after_move(metric, metric_greatest, metric_size) AS metric_greatest_after,
  CASE
    WHEN $weighted AND metric_least < metric
    THEN LEAST(
      wilson_low(metric, metric_size, critical),
      wilson_low(metric_least, metric_least_after, critical)
    )
    ELSE wilson_low(metric, metric_size, critical)
  END AS metric_low,
  CASE
    WHEN $weighted AND metric_greatest > metric
    THEN GREATEST(
      wilson_high(metric, metric_size, critical),
      wilson_high(metric_greatest, metric_greatest_after, critical)
    )
    ELSE wilson_high(metric, metric_size, critical)
  END AS metric_high
FROM cluster_sums
