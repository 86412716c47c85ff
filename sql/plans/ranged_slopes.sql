-- Running sums of the changes in precision from the lowest score up, taken within narrow ranges of scores first.
-- As in ranged_counts.sql, only the last row of each range is combined with those of the other ranges.
--
-- Replaces: slopes_below
-- Valid when: always
-- Faster when: distributed, long_curves
WITH slopes_in_range AS (
  SELECT
    *,
    SUM(own_lift) OVER upwards AS range_lifts,
    SUM(own_fall) OVER upwards AS range_falls,
    CASE
      WHEN COUNT(*) OVER upwards < COUNT(*) OVER (PARTITION BY $keys, score_range)
      THEN score_range
    END AS range_unless_top
  FROM precision_slopes
  WINDOW upwards AS (
    PARTITION BY $keys, score_range ORDER BY score
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
),

slopes_across_ranges AS (
  SELECT
    *,
    CASE WHEN range_unless_top IS NULL THEN SUM(range_lifts) OVER below END AS lifts_below,
    CASE WHEN range_unless_top IS NULL THEN SUM(range_falls) OVER below END AS falls_below
  FROM slopes_in_range
  WINDOW below AS (
    PARTITION BY $keys, range_unless_top ORDER BY score_range
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  )
)

SELECT
  *,
  range_lifts + COALESCE(MAX(lifts_below) OVER same_range, 0) AS lifts,
  range_falls + COALESCE(MAX(falls_below) OVER same_range, 0) AS falls
FROM slopes_across_ranges
WINDOW same_range AS (PARTITION BY $keys, score_range)
