-- Whether each score is flagged at the threshold, as 1 or 0.
SELECT *, CASE WHEN is_flagged(score, $threshold) THEN 1 ELSE 0 END AS flagged
FROM fitted_segments
