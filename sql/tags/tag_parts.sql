-- Each case once for each part of it that may name tags.
-- The parts `label` and `prediction` are sets. A `column` part is one tag, which has columns of its own.
-- The part `case` names no tag, so that a case with none is still counted.
WITH cases_in_parts AS (
  SELECT
    $groups, case_number, case_weight, row_count, $cluster, part, part_place,
    CASE part WHEN 'label' THEN actual_set WHEN 'prediction' THEN predicted_set END AS written_set,
    $actual_flag AS actual_flag,
    $predicted_flag AS predicted_flag,
    $part_score AS part_score,
    CASE
      WHEN $own_thresholds AND $most_thresholds > 1 THEN 1
      WHEN $weighted OR $counted OR $joined THEN fault
      ELSE 0
    END AS row_fault
  FROM tag_cases
  CROSS JOIN case_parts
)

-- Each set without its brackets. One that is empty reads `null`, which is no tag.
SELECT *, bare_set(written_set) AS evalsql_set FROM cases_in_parts
