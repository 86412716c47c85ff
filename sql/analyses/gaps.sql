-- Each group's metrics beside the baseline's. The interval of a difference is Newcombe's.
WITH gap_metrics AS (
  SELECT
    $keys, $notes_of_both, metric_number, metric, n AS side_n, excluded_rate, evalsql_auc_margin,
    $listed_value AS side_value,
    $listed_value - $listed_low AS below,
    $listed_high - $listed_value AS above
  FROM measures
  CROSS JOIN listed_metrics
),

beside AS (
  SELECT
    *,
    of_others(side_value) AS value,
    MIN(evalsql_side) OVER same AS evalsql_vanished,
    MAX(of_baseline(excluded_rate)) OVER same AS baseline_excluded,
    MAX(of_baseline(side_n)) OVER same AS baseline_n,
    MAX(of_baseline(side_value)) OVER same AS baseline_value,
    MAX(of_baseline(below)) OVER same AS baseline_below,
    MAX(of_baseline(above)) OVER same AS baseline_above
  FROM gap_metrics
  WINDOW same AS (PARTITION BY $pooled, metric_number)
)

SELECT
  *,
  metric_number AS evalsql_place,
  COALESCE(of_others(side_n), 0) AS n,
  GREATEST(COALESCE(excluded_rate, 0), COALESCE(baseline_excluded, 0)) AS worst_excluded,
  value - baseline_value AS diff,
  value - baseline_value - SQRT(below * below + baseline_above * baseline_above) AS diff_low,
  value - baseline_value + SQRT(above * above + baseline_below * baseline_below) AS diff_high,
  ratio(value, baseline_value) AS ratio
FROM beside
-- One row a group: that of its other rows or, if it has only baseline rows and so has vanished, theirs.
WHERE evalsql_side = evalsql_vanished
