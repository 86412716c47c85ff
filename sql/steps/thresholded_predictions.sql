-- A row that found no threshold loses its label, and so is left out.
SELECT
  *,
  CASE WHEN evalsql_found > 0 AND (NOT $of_two_models OR evalsql_rival_found > 0) THEN evalsql_label END
    AS evalsql_label
FROM predictions
