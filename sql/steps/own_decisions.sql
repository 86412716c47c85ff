-- Whether each case was flagged at its own threshold, as 1 or 0. It holds while cases are kept apart.
SELECT *, CASE WHEN flagged_pos + flagged_neg > 0 THEN 1 ELSE 0 END AS flagged FROM fitted_segments
