-- How much of its own group, and of the baseline, scores below each score and up to it.
-- All groups share one order with the baseline, which therefore is never repeated.
--
-- Spread: beside_baseline by range_of(score)
SELECT
  $keys,
  score, pos, flagged_pos, n, n_excluded,
  weight_left(positives, tp) AS own_below,
  weight_left(positives, tp - pos) AS own_upto,
  positives AS own_total,
  SUM(baseline_part(pos)) OVER baseline_last - baseline_part(pos) AS base_below,
  SUM(baseline_part(pos)) OVER baseline_first AS base_upto,
  SUM(baseline_part(pos)) OVER (PARTITION BY $pooled) AS base_total
FROM running_counts
WINDOW
  baseline_last AS (
    PARTITION BY $pooled ORDER BY score, evalsql_side
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ),
  baseline_first AS (
    PARTITION BY $pooled ORDER BY score, evalsql_side DESC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
