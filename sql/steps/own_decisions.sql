-- Whether each case is flagged at its own threshold, as 1 or 0.
-- This is valid only if cases with different decisions have not been merged into one row.
SELECT *, CASE WHEN flagged_pos + flagged_neg > 0 THEN 1 ELSE 0 END AS flagged FROM fitted_segments
