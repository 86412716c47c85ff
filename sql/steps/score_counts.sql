-- One row per distinct score, so that tied cases cross a threshold together.
SELECT
  $keys,
  score,
  MIN(guard_low) AS guard_low,
  MAX(guard_high) AS guard_high,
  SUM(pos) AS pos,
  SUM(neg) AS neg,
  SUM(flagged_pos) AS flagged_pos,
  SUM(flagged_neg) AS flagged_neg,
  MIN(cutoff_low) AS cutoff_low,
  MAX(cutoff_high) AS cutoff_high,
  SUM(n) AS n,
  SUM(n_excluded) AS n_excluded
FROM cases
GROUP BY $keys, score
