-- Each case's predicted class and its weight, which is NULL if the case is left out.
-- A case with a missing prediction is kept, and counts as wrong.
-- Where the statement checks its own input, one faulty row leaves out every case of its group.
-- `actual_place` is the position of the true class in --classes.
--
-- Spread: class_cases by shard_of(best_score) + shard_of(score_1) if $has_class_scores
WITH placed_labels AS (
  SELECT *, $actual_place AS actual_place, $score_total AS score_total, $best_score AS best_score
  FROM class_names
)

SELECT
  *,
  $predicted AS predicted,
  $true_score AS true_score,
  CASE
    WHEN $guarded AND MAX(
      CASE
        WHEN actual IS NOT NULL AND actual_place IS NULL THEN 1
        WHEN $lists_numerals AND $misspells_numeral = 1 THEN 1
        WHEN $given_weights OR $counted OR $joined OR $respells THEN fault
        ELSE 0
      END
    ) OVER (PARTITION BY $groups) = 1 THEN NULL
    WHEN actual IS NULL OR score_total IS NULL THEN NULL
    ELSE row_weight
  END AS case_weight
FROM placed_labels
