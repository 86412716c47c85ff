-- A normal interval on the log scale, for a metric that cannot be negative.
--
-- For each metric of the kind: logarithmic
SELECT
  metric / EXP(ratio(metric_margin, metric)) AS metric_low,
  metric * EXP(ratio(metric_margin, metric)) AS metric_high
FROM cluster_sums
