-- The rows counted by score first, so that only the counts are converted and judged.
--
-- Replaces: cases
-- Valid when: equal_weights, one_model, may_merge
-- Faster when: counts_first
WITH counted AS (
  SELECT
    $keys,
    evalsql_score,
    MIN(low_mark) AS low_mark,
    MAX(high_mark) AS high_mark,
    SUM(evalsql_label) AS positive_rows,
    COUNT(evalsql_label) AS labelled_rows,
    COUNT(*) AS all_rows
  FROM predictions
  GROUP BY $keys, evalsql_score
),

judged AS (
  SELECT *, CASE WHEN $read_score IS NULL THEN 0 ELSE labelled_rows END AS usable_rows FROM counted
)

SELECT
  $keys,
  low_mark, high_mark,
  CASE WHEN usable_rows > 0 THEN $read_score END AS score,
  as_double(CASE WHEN usable_rows > 0 THEN positive_rows ELSE 0 END) AS pos,
  as_double(CASE WHEN usable_rows > 0 THEN usable_rows - positive_rows ELSE 0 END) AS neg,
  as_double(usable_rows) AS n,
  as_double(all_rows - usable_rows) AS n_excluded
FROM judged
