-- Whether each score is flagged at each threshold, as 1 or 0.
SELECT
  *,
  CASE WHEN is_flagged(score, tried_cutoff) THEN 1 ELSE 0 END AS flagged
FROM fitted_segments
CROSS JOIN thresholds
WHERE gives_scores() OR evalsql_place = 1
