-- The distinct tag sets of one column with their row counts, so that each set is parsed only once.
WITH counted_sets AS (
  SELECT evalsql_raw, COUNT(*) AS evalsql_rows FROM raw_sets GROUP BY evalsql_raw
)

SELECT bare_set(evalsql_raw) AS evalsql_set, evalsql_rows FROM counted_sets
