-- Each label and prediction as the name of its class, or NULL.
WITH class_texts AS (
  SELECT *, $actual_text AS actual_text, $said_text AS said_text, $rival_text AS rival_text
  FROM class_cells
)

SELECT *, $actual AS actual, $said AS said, $rival_said AS rival_said FROM class_texts
