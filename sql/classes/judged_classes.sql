-- Marks each misclassified case, and rates the mistake as worse the lower the true class's score is.
--
-- Spread: judged_classes by shard_of(true_score) + $shown_shard
SELECT
  $keys,
  CASE WHEN case_weight > 0 AND row_count > 0 AND (predicted IS NULL OR predicted <> actual) THEN 1 END AS kind,
  actual AS row_actual,
  predicted AS row_predicted,
  CASE WHEN $has_class_scores THEN true_score ELSE as_double(NULL) END AS row_score,
  0 - true_score AS sureness,
  MAX(CASE WHEN case_weight > 0 AND row_count > 0 THEN 1 ELSE 0 END) OVER (PARTITION BY $groups) AS has_cases
FROM class_cases
