-- One score, which shows how they are stored.
SELECT evalsql_raw FROM raw_scores WHERE evalsql_raw IS NOT NULL LIMIT 1
