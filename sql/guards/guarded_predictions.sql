-- No row counts if the labels have a fault.
-- Only all groups together can show which text is the negative label, so this takes a second scan.
SELECT
  $keys,
  evalsql_number,
  CASE WHEN $faults = 0 THEN evalsql_label END AS evalsql_label,
  CASE WHEN $faults = 0 THEN 0 ELSE 1 END AS spoiled,
  evalsql_score,
  evalsql_rival,
  evalsql_cutoff, evalsql_rival_cutoff, evalsql_found, evalsql_rival_found,
  evalsql_cluster,
  $stratum,
  CASE WHEN $faults = 0 THEN stratum_fault ELSE 1 END AS stratum_fault,
  evalsql_weight,
  evalsql_count,
  evalsql_matches
FROM predictions
CROSS JOIN faults
