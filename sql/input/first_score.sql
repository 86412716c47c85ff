-- One score that is not NULL, to show how the scores are stored.
SELECT evalsql_raw FROM raw_scores WHERE evalsql_raw IS NOT NULL LIMIT 1
