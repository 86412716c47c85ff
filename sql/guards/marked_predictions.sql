-- Each row with two marks, which the steps carry along as a MIN and a MAX, in the one scan.
-- This is for SQL that runs without our input checks, and cannot raise their errors.
-- A group is faulty if its marks differ: a row has a fault, or two rows have different labels
-- besides the positive one. The `other` columns hold each class that is not the positive one.
WITH judged_rows AS (
  SELECT
    *,
    CASE
      WHEN $usual_labels AND is_unusual(evalsql_other_label) THEN 1
      WHEN $marks_predictions AND evalsql_other_prediction <> evalsql_other_label THEN 1
      WHEN $marks_predictions AND $paired AND evalsql_other_rival <> evalsql_other_label THEN 1
      WHEN $needs_probabilities AND NOT is_probability(evalsql_score) THEN 1
      ELSE row_fault(evalsql_weight, evalsql_count, evalsql_matches)
    END AS fault,
    CASE
      WHEN $marks_predictions THEN COALESCE(evalsql_other_label, evalsql_other_prediction)
      WHEN $marks_labels THEN evalsql_other_label
      WHEN $needs_both AND evalsql_label IS NULL AND evalsql_other_label IS NOT NULL THEN 0
    END AS mark
  FROM predictions
)

SELECT
  *,
  CASE WHEN fault = 1 THEN -1e99 ELSE mark END AS low_mark,
  CASE WHEN fault = 1 THEN 1e99 ELSE mark END AS high_mark
FROM judged_rows
