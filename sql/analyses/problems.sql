-- Each problem found in the input, with the values that cause it in each group.
WITH commonest AS (
  SELECT evalsql_other_label AS label_seen
  FROM predictions
  WHERE evalsql_other_label IS NOT NULL
  GROUP BY evalsql_other_label
  ORDER BY COUNT(*) DESC, evalsql_other_label
  LIMIT 1
),

usual AS (
  SELECT MIN(label_seen) AS usual_label FROM commonest
),

suspects AS (
  SELECT
    $keys,
    metric_number AS offence_number,
    CASE
      WHEN fault_name = 'third_label' AND evalsql_other_label <> usual_label
      THEN as_text(evalsql_other_label)
      WHEN $usual_labels AND fault_name = 'unusual_label' AND is_unusual(evalsql_other_label)
      THEN as_text(evalsql_other_label)
      WHEN fault_name = 'unknown_positive' OR (fault_name = 'unknown_class' AND evalsql_label IS NULL)
      THEN as_text(evalsql_other_label)
      WHEN $has_predictions AND (
        fault_name = 'unknown_predictions'
        OR (fault_name = 'third_prediction' AND evalsql_other_prediction <> usual_label)
      ) THEN as_text(evalsql_other_prediction)
      WHEN fault_name = 'bad_weight' AND is_bad_weight(evalsql_weight) THEN as_text(evalsql_weight)
      WHEN fault_name = 'bad_count' AND is_bad_count(evalsql_count) THEN as_text(evalsql_count)
      WHEN fault_name = 'not_probability' AND NOT is_probability(evalsql_score)
      THEN as_text(evalsql_score)
      WHEN fault_name = 'repeated_key' AND evalsql_matches > 1 THEN evalsql_join_key
    END AS value
  FROM predictions
  CROSS JOIN usual
  CROSS JOIN possible_problems
),

offences AS (
  SELECT $keys, offence_number, value, COUNT(*) AS n
  FROM suspects
  WHERE value IS NOT NULL
  GROUP BY $keys, offence_number, value
)

SELECT $keys, metric_number AS evalsql_place, problem, value, n
FROM faults
CROSS JOIN possible_problems
LEFT JOIN offences ON metric_number = offence_number
WHERE $listed_value = 1
