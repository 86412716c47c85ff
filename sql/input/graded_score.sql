-- A score that is neither 0 nor 1, and so no predicted class. It is usually in the first row.
SELECT 1 AS found FROM raw_scores WHERE number_in(evalsql_raw) NOT IN (0, 1) LIMIT 1
