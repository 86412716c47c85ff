-- The rows counted by score first, so that the later steps work on fewer rows.
--
-- Replaces: cases
-- Valid when: equal_weights, one_model, may_merge
-- Faster when: counts_first
WITH rows_by_score AS (
  SELECT
    $keys,
    evalsql_score,
    $cutoff_key,
    MIN(guard_low) AS guard_low,
    MAX(guard_high) AS guard_high,
    SUM(evalsql_label) AS positive_rows,
    COUNT(evalsql_label) AS labelled_rows,
    COUNT(*) AS all_rows
  FROM predictions
  GROUP BY $keys, evalsql_score, $cutoff_key
),

usable_by_score AS (
  SELECT *, CASE WHEN $read_score IS NULL THEN 0 ELSE labelled_rows END AS usable_rows
  FROM rows_by_score
)

SELECT
  $keys,
  guard_low, guard_high,
  CASE WHEN usable_rows > 0 THEN $read_score END AS score,
  as_double(CASE WHEN usable_rows > 0 THEN positive_rows ELSE 0 END) AS pos,
  as_double(CASE WHEN usable_rows > 0 THEN usable_rows - positive_rows ELSE 0 END) AS neg,
  -- The positives, and next the negatives, that are flagged at the row's own threshold.
  as_double(CASE WHEN usable_rows > 0 AND meets_own($read_score, evalsql_cutoff) THEN positive_rows ELSE 0 END)
    AS flagged_pos,
  as_double(
    CASE WHEN usable_rows > 0 AND meets_own($read_score, evalsql_cutoff) THEN usable_rows - positive_rows ELSE 0 END
  ) AS flagged_neg,
  -- A group reports a threshold only if all its rows share one, that is, if MIN(cutoff_low) = MAX(cutoff_high). A NULL
  -- threshold gives 0 and 1, so that the two differ.
  CASE WHEN usable_rows > 0 THEN COALESCE(evalsql_cutoff, 0) END AS cutoff_low,
  CASE WHEN usable_rows > 0 THEN COALESCE(evalsql_cutoff, 1) END AS cutoff_high,
  as_double(usable_rows) AS n,
  as_double(all_rows - usable_rows) AS n_excluded
FROM usable_by_score
