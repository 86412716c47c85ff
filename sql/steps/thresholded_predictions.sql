-- A row that found no threshold loses its label, and so is left out.
SELECT
  *,
  CASE WHEN found_thresholds() THEN evalsql_label END AS evalsql_label
FROM predictions
