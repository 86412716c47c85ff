-- Each class's grade, and how far that is from all predictions and from all labels.
-- MariaDB would sort these running sums wrongly beside a window over another partition.
WITH class_grades AS (
  -- A grade is a class's place in --classes, or its value.
  -- It counts from the lowest, so that large values lose no digits in their squares.
  SELECT
    *,
    if_listed(class_place, $class_grade) - MIN(if_listed(class_place, $class_grade)) OVER (PARTITION BY $groups)
      AS grade
  FROM placed_classes
)

SELECT *, distance_to(grade, tp + fp) AS to_predictions, distance_to(grade, positives) AS to_labels
FROM class_grades
