-- A normal interval.
--
-- For each metric of the kind: normal
SELECT
  metric - metric_margin AS metric_low,
  metric + metric_margin AS metric_high
FROM cluster_sums
