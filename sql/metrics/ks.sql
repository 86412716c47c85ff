-- The Kolmogorov-Smirnov statistic: the widest gap between the true and false positive rates.
-- The gap is widest just before or just after a score that has positives, so only those points are needed.
SELECT
  MAX(ABS(ratio(pos_reached, all_pos) - ratio(neg_reached, all_neg))) AS gap_after,
  MAX(ABS(ratio(pos_reached - tied_pos, all_pos) - ratio(neg_reached - run, all_neg))) AS gap_before,
  GREATEST(gap_after, gap_before) AS ks
FROM decisions
