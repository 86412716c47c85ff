-- Finds a score outside [0.5, 1], which shows that the column is not the confidence in the predicted class.
-- The first rows usually have one, so the scan ends early.
SELECT 1 AS found
FROM raw_scores
WHERE number_in(evalsql_raw) < 0.5 OR number_in(evalsql_raw) > 1
LIMIT 1
