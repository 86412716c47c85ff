-- Each row's score and weight, where only the baseline's rows need a label.
-- A row that is left out, or has zero weight, gets a NULL score.
WITH weighed_rows AS (
  SELECT
    *,
    CASE
      -- Drop an invalid weight now, before it can overflow a sum. Its group's results will be NULL anyway.
      WHEN $carries_guard AND $weighted AND is_bad_weight(evalsql_weight) THEN NULL
      WHEN $checks_across AND spoiled = 1 THEN NULL
      WHEN is_usable(evalsql_score, evalsql_label) THEN CASE WHEN $weighted THEN evalsql_weight * evalsql_count ELSE evalsql_count END
    END AS row_mass
  FROM predictions
)

SELECT
  $keys,
  guard_low, guard_high,
  CASE WHEN row_mass > 0 THEN evalsql_score END AS score,
  CASE WHEN row_mass > 0 THEN row_mass ELSE 0 END AS mass,
  CASE WHEN row_mass > 0 AND evalsql_label = 1 THEN row_mass ELSE 0 END AS pos,
  CASE WHEN row_mass > 0 AND evalsql_label = 0 THEN row_mass ELSE 0 END AS neg,
  -- The sum of the squared weights of the cases in this row.
  CASE
    WHEN NOT $weighted AND row_mass > 0 THEN row_mass
    -- Some engines raise an error if a square is too small to hold.
    WHEN $weighted AND row_mass > 0 AND evalsql_weight > 1e-100 THEN row_mass * evalsql_weight
    ELSE 0
  END AS squares,
  CASE WHEN row_mass IS NULL THEN 0 ELSE evalsql_count END AS scored,
  CASE WHEN row_mass IS NULL OR evalsql_label IS NULL THEN 0 ELSE evalsql_count END AS labelled,
  CASE WHEN row_mass IS NULL THEN COALESCE(evalsql_count, 1) ELSE 0 END AS left_out
FROM weighed_rows
