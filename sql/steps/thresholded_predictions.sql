-- Leaves out each row that has no match in the table of thresholds, by setting its label to NULL.
SELECT
  *,
  CASE WHEN found_thresholds(evalsql_found, evalsql_rival_found) THEN evalsql_label END AS evalsql_label
FROM predictions
