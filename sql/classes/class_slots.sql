-- Each case as several cases of two classes, one for each slot that the metrics need.
-- A slot is a key, so every later step serves any number of classes unchanged.
--
--   evalsql_slot  slot_kind          the positives   the score
--   0             overall            all             1 where the prediction is right
--   -1            actual, predicted  of one class    1 where that class is predicted
--   -2            true_score         all             that of the true class
--   -2 - k        top                all             1 where the true class is among the first k
--   k             ranked             of class k      that of class k
--   the most + k  balanced           of class k      the same, with every class weighing 1
WITH standings_of_truth AS (
  SELECT
    *,
    CASE WHEN actual = predicted THEN 1 ELSE 0 END AS is_right,
    $classes_ahead AS classes_ahead,
    CASE
      WHEN $least_score >= 0 AND best_score <= 1 AND ABS(score_total - 1) <= 0.010000001
      THEN true_score
      -- This makes log_loss NULL, as any score that is no probability does.
      ELSE 2
    END AS true_chance,
    SUM(case_weight * row_count) OVER (PARTITION BY $groups, actual_place) AS class_size
  FROM judged_classes
),

slotted AS (
  SELECT
    *,
    CASE
      WHEN slot_kind = 'actual' THEN actual
      WHEN slot_kind = 'predicted' THEN predicted
      ELSE slot_class
    END AS evalsql_class
  FROM standings_of_truth
  CROSS JOIN slots
  WHERE
    NOT $decides
    OR evalsql_slot <> -1
    OR (case_weight * row_count > 0 AND (slot_kind = 'actual' OR is_right = 0))
)

SELECT
  $keys,
  1 AS evalsql_number,
  CASE
    WHEN case_weight IS NULL THEN NULL
    WHEN evalsql_slot > 0 THEN CASE WHEN actual_place = slot_place THEN 1 ELSE 0 END
    WHEN $decides AND slot_kind = 'predicted' THEN 0
    ELSE 1
  END AS evalsql_label,
  CASE
    WHEN $only_ranked THEN $slot_score
    WHEN $has_class_scores AND evalsql_slot > 0 THEN $slot_score
    WHEN $has_class_scores AND evalsql_slot = -2 THEN true_chance
    WHEN $has_tops AND evalsql_slot < -2 THEN CASE WHEN classes_ahead < slot_place THEN 1 ELSE 0 END
    WHEN $decides AND slot_kind = 'predicted' THEN 1
    ELSE as_double(is_right)
  END AS evalsql_score,
  CASE WHEN $paired THEN as_double(CASE WHEN actual = rival_said THEN 1 ELSE 0 END) END
    AS evalsql_rival,
  CASE WHEN $by_cluster THEN evalsql_cluster END AS evalsql_cluster,
  CASE
    WHEN $balances AND evalsql_slot > $most_classes THEN COALESCE(ratio(row_weight, class_size), 0)
    ELSE row_weight
  END AS evalsql_weight,
  row_count AS evalsql_count
FROM slotted
