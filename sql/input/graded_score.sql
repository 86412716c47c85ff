-- Finds a score other than 0 and 1, which shows that the column holds scores and not predicted classes.
-- The first row usually has one, so the scan ends early.
SELECT 1 AS found FROM raw_scores WHERE number_in(evalsql_raw) NOT IN (0, 1) LIMIT 1
