-- The rows with their rounded scores, as they would be read back from a stored table of counts.
SELECT $keys, evalsql_label, kept_score AS evalsql_score, evalsql_weight, evalsql_count FROM lowered
