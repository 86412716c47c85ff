-- How many rows have a score.
SELECT COUNT(number_in(evalsql_raw)) AS present FROM raw_scores
