-- For each score, what a threshold there would flag, summed within narrow ranges of scores first.
-- A window over a whole group would run in one task. Only the last row of each range meets the
-- others, to learn how much lies above it. There is no join and no second scan.
--
-- Replaces: running_counts
-- Valid when: always
-- Faster when: distributed, long_curves
WITH ranged AS (
  SELECT
    *,
    -- Rises with the score, on a log scale that spreads scores crowded near 0 or near 1.
    CAST(
      SIGN(score) * FLOOR(
        1024 * CASE
          WHEN score = 0 THEN 0
          WHEN ABS(score) < 1 THEN 800 + LN(ABS(score) / (1 - ABS(score)))
          WHEN is_bounded(score) THEN 900 + LN(ABS(score))
          ELSE 2000
        END
      ) AS BIGINT
    ) AS score_range
  FROM score_counts
),

within_range AS (
  SELECT
    *,
    SUM(pos) OVER stricter AS range_tp,
    SUM(neg) OVER stricter AS range_fp,
    COUNT(score) OVER stricter AS range_point,
    SUM(n) OVER stricter AS range_n,
    SUM(n_excluded) OVER stricter AS range_excluded,
    MIN(low_mark) OVER stricter AS range_low,
    MAX(high_mark) OVER stricter AS range_high,
    -- The last row of every range gets the same value here, which no range has.
    CASE
      WHEN COUNT(*) OVER stricter = COUNT(*) OVER (PARTITION BY $keys, score_range) THEN 9999999
      ELSE score_range
    END AS meeting
  FROM ranged
  WINDOW stricter AS (
    PARTITION BY $keys, score_range
    ORDER BY score DESC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
),

across_ranges AS (
  SELECT
    *,
    CASE WHEN meeting = 9999999 THEN SUM(range_tp) OVER above END AS tp_above,
    CASE WHEN meeting = 9999999 THEN SUM(range_fp) OVER above END AS fp_above,
    CASE WHEN meeting = 9999999 THEN SUM(range_point) OVER above END AS points_above,
    CASE WHEN meeting = 9999999 THEN SUM(range_tp) OVER everything END AS all_tp,
    CASE WHEN meeting = 9999999 THEN SUM(range_fp) OVER everything END AS all_fp,
    CASE WHEN meeting = 9999999 THEN SUM(range_point) OVER everything END AS all_points,
    CASE WHEN meeting = 9999999 THEN MIN(range_low) OVER everything END AS all_low,
    CASE WHEN meeting = 9999999 THEN MAX(range_high) OVER everything END AS all_high,
    CASE WHEN meeting = 9999999 THEN SUM(range_n) OVER everything END AS all_n,
    CASE WHEN meeting = 9999999 THEN SUM(range_excluded) OVER everything END AS all_excluded
  FROM within_range
  WINDOW
    above AS (
      PARTITION BY $keys, meeting
      ORDER BY score_range DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ),
    everything AS (PARTITION BY $keys, meeting)
)

SELECT
  $keys,
  cluster_key, low_mark, high_mark,
  score,
  pos,
  neg,
  n,
  n_excluded,
  range_tp + COALESCE(MAX(tp_above) OVER same_range, 0) AS tp,
  range_fp + COALESCE(MAX(fp_above) OVER same_range, 0) AS fp,
  range_point + COALESCE(MAX(points_above) OVER same_range, 0) AS point,
  MAX(all_tp) OVER same_range AS positives,
  MAX(all_fp) OVER same_range AS negatives,
  MAX(all_points) OVER same_range AS points,
  MAX(all_low) OVER same_range AS group_low,
  MAX(all_high) OVER same_range AS group_high,
  MAX(all_n) OVER same_range AS group_n,
  MAX(all_excluded) OVER same_range AS group_excluded
FROM across_ranges
WINDOW same_range AS (PARTITION BY $keys, score_range)
