-- No row counts if the input has a fault: n is then 0, and every metric is NULL.
-- This is for SQL that runs without our input checks, and cannot raise their errors.
SELECT
  $keys,
  evalsql_number,
  CASE WHEN $faults = 0 THEN evalsql_label END AS evalsql_label,
  evalsql_score,
  evalsql_rival,
  evalsql_cluster,
  evalsql_weight,
  CASE WHEN $faults = 0 THEN evalsql_count END AS evalsql_count
FROM predictions
CROSS JOIN faults
