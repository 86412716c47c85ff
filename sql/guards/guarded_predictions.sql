-- Sets every label to NULL if the labels are faulty anywhere in the input, so that no row is counted.
-- Which text is the negative label can only be told from all groups together, so this takes a second scan.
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
