-- The result rows: one per class, or one for all classes together.
-- When requirements are checked per class, a group with no cases keeps its overall row, so that it can fail.
WITH with_tops AS (
  SELECT *, $top_accuracies FROM over_classes
)

SELECT *
FROM with_tops
WHERE
  CASE
    WHEN $per_class THEN class_place IS NOT NULL OR ($is_gate AND slot_kind = 'overall' AND n = 0)
    ELSE slot_kind = 'overall'
  END
  AND (NOT $by_unit OR $keeps_units OR unit_number = 1)
