-- Agreement between ordered classes, from the distance between the true and the predicted class.
-- A class's grade is its position on the scale: see classes/graded_classes.sql.
SELECT
  COALESCE(NULLIF(MAX(grade) OVER (PARTITION BY $groups), 0), 1) AS grade_range,
  counted_over_classes(if_kind(slot_kind, 'decision', CASE WHEN grade IS NULL THEN 1 END)) AS ungraded,
  MIN(if_kind(slot_kind, 'decision', CASE WHEN grade IS NULL THEN evalsql_class END)) OVER (PARTITION BY $groups)
    AS an_ungraded,

  of_slot(slot_kind, 'distance', mean_score) AS seen_distance,
  summed_over_cluster(if_kind(slot_kind, 'distance', mean_score_influence)) AS seen_distance_influence,
  of_slot(slot_kind, 'squared_distance', mean_score) AS seen_square,
  summed_over_cluster(if_kind(slot_kind, 'squared_distance', mean_score_influence)) AS seen_square_influence,

  -- The disagreement expected by chance: the distance summed over every pairing of a label with a prediction.
  summed_over_classes(positives * to_predictions) AS chance_distance,
  summed_over_cluster(cluster_positives * to_predictions + (cluster_tp + cluster_fp) * to_labels)
    AS chance_distance_influence,
  summed_over_classes(positives * grade) AS label_grades,
  summed_over_classes((tp + fp) * grade) AS predicted_grades,
  summed_over_classes((positives + tp + fp) * grade * grade) AS grade_squares,
  excess(all_support * grade_squares, 2 * label_grades * predicted_grades) AS chance_square,

  CASE WHEN ungraded = 0 THEN seen_distance END AS mean_distance,
  CASE WHEN ungraded = 0 THEN 1 - ratio(seen_distance * all_support * all_support, chance_distance) END
    AS linear_kappa,
  CASE WHEN ungraded = 0 THEN 1 - ratio(seen_square * all_support * all_support, chance_square) END
    AS quadratic_kappa
FROM placed_classes
