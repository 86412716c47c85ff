-- A row that found no threshold loses its label, and so is left out.
SELECT
  *,
  CASE WHEN found_thresholds(evalsql_found, evalsql_rival_found) THEN evalsql_label END AS evalsql_label
FROM predictions
