-- Each period's metrics against those of its group's median period, a reference that resists a few bad periods.
WITH ranked_periods AS (
  SELECT
    *,
    2 * SUM(n) OVER (PARTITION BY evalsql_group, metric ORDER BY value)
      >= SUM(n) OVER (PARTITION BY evalsql_group, metric) AS is_past_half
  FROM period_values
  WHERE value_low IS NOT NULL
),

beside_median AS (
  SELECT
    *,
    FIRST_VALUE(value) OVER from_median AS baseline_value,
    FIRST_VALUE(value - value_low) OVER from_median AS median_below,
    FIRST_VALUE(value_high - value) OVER from_median AS median_above,
    COUNT(*) OVER (PARTITION BY evalsql_group, metric) AS rival_periods
  FROM ranked_periods
  WINDOW from_median AS (PARTITION BY evalsql_group, metric ORDER BY is_past_half DESC, value, n DESC, period)
)

SELECT
  evalsql_group,
  period,
  metric,
  value,
  baseline_value,
  value - baseline_value AS diff,
  value - baseline_value - squared_and_added(value - value_low, median_above, 0) AS diff_low,
  value - baseline_value + squared_and_added(value_high - value, median_below, 0) AS diff_high
FROM beside_median
WHERE rival_periods > 1
