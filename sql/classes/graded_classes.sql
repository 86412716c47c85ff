-- Each class's position on the ordered scale, or grade, and its total distance to all predictions and to all labels.
-- This is a separate step because MariaDB sorts running sums wrongly beside a window over another partition.
WITH class_grades AS (
  -- A grade is the class's position in the list of classes, or its numeric value. The lowest grade is subtracted, so
  -- that large values do not lose precision when squared.
  SELECT
    *,
    if_listed(class_place, $class_grade) - MIN(if_listed(class_place, $class_grade)) OVER (PARTITION BY $groups)
      AS grade
  FROM placed_classes
)

SELECT *, distance_to(grade, tp + fp) AS to_predictions, distance_to(grade, positives) AS to_labels
FROM class_grades
