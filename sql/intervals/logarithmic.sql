-- A normal interval on the log scale, for a metric that cannot be negative.
--
-- For each metric of the kind: logarithmic
SELECT
  -- NULL if the margin on the log scale is 500 or more, where the limits would be useless and could overflow.
  CASE WHEN metric_margin < 500 * metric THEN EXP(ratio(metric_margin, metric)) END AS metric_factor,
  metric / metric_factor AS metric_low,
  metric * metric_factor AS metric_high
FROM cluster_sums
