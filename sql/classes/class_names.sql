-- Each label and prediction as the name of its class, or NULL.
WITH class_texts AS (
  SELECT *, $actual_text AS actual_text, $prediction_text AS prediction_text, $rival_text AS rival_text
  FROM class_cells
)

SELECT *, $actual AS actual, $prediction AS prediction, $rival_prediction AS rival_prediction
FROM class_texts
