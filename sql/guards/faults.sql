-- One row with a flag for each kind of input problem, which is 1 if any model has that problem.
-- The `evalsql_other_` columns hold a row's label or predicted class when it is not the positive class.
WITH seen AS (
  SELECT
    MIN(evalsql_label) AS least_label,
    MAX(evalsql_label) AS greatest_label,
    MIN(evalsql_other_label) AS first_label,
    MAX(evalsql_other_label) AS last_label,
    COUNT(CASE WHEN evalsql_label IS NULL THEN evalsql_other_label END) AS unnamed_labels,
    COUNT(CASE WHEN is_unusual(evalsql_other_label) THEN 1 END) AS unusual_labels,
    MIN(evalsql_other_prediction) AS first_prediction,
    MAX(evalsql_other_prediction) AS last_prediction,
    MIN(evalsql_other_rival) AS first_rival,
    MAX(evalsql_other_rival) AS last_rival,
    COUNT(CASE WHEN evalsql_other_prediction = evalsql_other_label THEN 1 END) AS others_right,
    MIN(evalsql_score) AS least_score,
    MAX(evalsql_score) AS greatest_score,
    MAX(evalsql_matches) AS most_matches,
    any_row(is_bad_weight(evalsql_weight)) AS bad_weights,
    MAX(evalsql_weight) AS greatest_weight,
    any_row(is_bad_count(evalsql_count)) AS bad_counts,
    COUNT(
      CASE WHEN evalsql_weight * evalsql_count > 0 THEN evalsql_label + SIGN(evalsql_score) END
    ) AS usable_rows
  FROM predictions
  GROUP BY evalsql_number
)

SELECT
  any_row(first_label <> last_label) AS third_label,
  any_row(unusual_labels > 0) AS unusual_label,
  any_row(greatest_label = 0) AS unknown_positive,
  any_row(least_label = greatest_label AND unnamed_labels > 0) AS unknown_class,
  any_row(
    first_prediction <> last_prediction OR first_prediction <> first_label
    OR ($paired AND (first_rival <> last_rival OR first_rival <> first_label))
  ) AS third_prediction,
  any_row(
    greatest_score = 0 AND first_prediction IS NOT NULL AND others_right = 0
  ) AS unknown_predictions,
  any_row(bad_weights = 1 OR (greatest_weight > 0 AND greatest_weight < 1e-50)) AS bad_weight,
  any_row(bad_counts = 1) AS bad_count,
  any_row(least_score < 0 OR greatest_score > 1) AS not_probability,
  any_row(most_matches > 1) AS repeated_key,
  CASE WHEN MAX(usable_rows) > 0 THEN 0 ELSE 1 END AS no_usable_rows
FROM seen
