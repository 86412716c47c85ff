-- Each group's metrics beside the baseline's. The interval of a difference is Newcombe's.
WITH gap_metrics AS (
  SELECT
    $keys, $notes_of_both, metric_number, metric, n,
    $listed_value AS value,
    $listed_value - $listed_low AS below,
    $listed_high - $listed_value AS above
  FROM measures
  CROSS JOIN listed_metrics
),

beside AS (
  SELECT
    *,
    MAX(of_baseline(n)) OVER same AS baseline_n,
    MAX(of_baseline(value)) OVER same AS baseline_value,
    MAX(of_baseline(below)) OVER same AS baseline_below,
    MAX(of_baseline(above)) OVER same AS baseline_above
  FROM gap_metrics
  WINDOW same AS (PARTITION BY $pooled, metric_number)
)

SELECT
  *,
  metric_number AS evalsql_place,
  value - baseline_value AS diff,
  value - baseline_value - SQRT(below * below + baseline_above * baseline_above) AS diff_low,
  value - baseline_value + SQRT(above * above + baseline_below * baseline_below) AS diff_high,
  ratio(value, baseline_value) AS ratio
FROM beside
WHERE evalsql_side = 0
