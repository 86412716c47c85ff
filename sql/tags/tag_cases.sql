-- Each case's two sets of tags, and its weight: NULL if the case is left out.
-- Its number finds it again once its tags have a row each, and is the same for both models of a pair.
SELECT
  *,
  $actual_set AS actual_set,
  $predicted_set AS predicted_set,
  ROW_NUMBER() OVER (PARTITION BY $groups ORDER BY $case_order) AS case_number,
  $case_weight AS case_weight
FROM class_cells
