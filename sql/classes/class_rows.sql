-- Rows with class scores, which cannot be merged.
SELECT
  *,
  evalsql_weight AS row_weight,
  evalsql_count AS row_count,
  row_fault(evalsql_weight, evalsql_count, evalsql_matches) AS fault
FROM classified
