-- Input checks for each row: a group is faulty if its smallest guard_low is below its largest guard_high.
-- This is for printed SQL and dbt, which run without the Python input checks and so cannot raise their errors.
-- An invalid row gets 0 and 1. Other rows may get their non-positive label in both columns, so that two different such
-- labels in a group also show as a fault. Later steps carry the MIN and the MAX, so the table is scanned once.
WITH row_faults AS (
  SELECT
    *,
    -- 1 for a row with an invalid value.
    CASE
      WHEN $stratified AND stratum_fault = 1 THEN 1
      WHEN $usual_labels AND is_unusual(evalsql_other_label) THEN 1
      WHEN $finds_third_prediction AND evalsql_other_prediction <> evalsql_other_label THEN 1
      WHEN $finds_third_prediction AND $paired AND evalsql_other_rival <> evalsql_other_label THEN 1
      WHEN $needs_probabilities AND NOT is_probability(evalsql_score) THEN 1
      WHEN $own_cutoffs AND (evalsql_found > 1 OR ($of_two_models AND evalsql_rival_found > 1)) THEN 1
      ELSE row_fault(evalsql_weight, evalsql_count, evalsql_matches)
    END AS fault
  FROM predictions
)

SELECT
  *,
  CASE
    WHEN $has_row_faults AND fault = 1 THEN 0
    WHEN $finds_third_prediction THEN COALESCE(evalsql_other_label, evalsql_other_prediction)
    WHEN $finds_third_label THEN evalsql_other_label
    WHEN $needs_both AND evalsql_label IS NULL AND evalsql_other_label IS NOT NULL THEN 0
  END AS guard_low,
  CASE
    WHEN $has_row_faults AND fault = 1 THEN 1
    WHEN $finds_third_prediction THEN COALESCE(evalsql_other_label, evalsql_other_prediction)
    WHEN $finds_third_label THEN evalsql_other_label
    WHEN $needs_both AND evalsql_label IS NULL AND evalsql_other_label IS NOT NULL THEN 0
  END AS guard_high
FROM row_faults
