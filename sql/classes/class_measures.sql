-- The rows that are shown: one for each class, or one for all.
WITH with_tops AS (
  SELECT *, $top_accuracies FROM over_classes
)

SELECT *
FROM with_tops
WHERE
  CASE WHEN $per_class THEN class_place IS NOT NULL ELSE slot_kind = 'overall' END
  AND (NOT $by_unit OR $keeps_units OR unit_number = 1)
