-- The rows stay apart: those with class scores are seldom alike, and `mistakes` lists each.
SELECT
  *,
  ROW_NUMBER() OVER (ORDER BY evalsql_raw_0) AS row_in_source,
  evalsql_weight AS row_weight,
  evalsql_count AS row_count,
  row_fault(evalsql_weight, evalsql_count, evalsql_matches) AS fault
FROM classified
