-- The rows as they would be read back from their counts.
SELECT $keys, evalsql_label, kept_score AS evalsql_score, evalsql_weight, evalsql_count FROM lowered
