-- A score that no confidence in the predicted class could be. It is usually among the first rows.
SELECT 1 AS found
FROM raw_scores
WHERE number_in(evalsql_raw) < 0.5 OR number_in(evalsql_raw) > 1
LIMIT 1
