-- Rows with class scores stay apart, since no two are likely to be alike.
SELECT
  *,
  evalsql_weight AS row_weight,
  evalsql_count AS row_count,
  row_fault(evalsql_weight, evalsql_count, evalsql_matches) AS fault
FROM classified
