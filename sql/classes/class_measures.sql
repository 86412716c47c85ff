-- The metrics over all classes, from those of each against the rest, on the rows of one slot.
WITH placed_classes AS (
  SELECT
    *,
    CASE
      -- Over all groups, since a group may well lack a class.
      WHEN $places_by_labels
      THEN MAX(if_decided(CASE WHEN positives > 0 THEN 1 END)) OVER (PARTITION BY evalsql_class)
      ELSE $class_place
    END AS class_place
  FROM measures
),

over_classes AS (
  SELECT
    *,
    $top_accuracies,
    MAX(in_slots(0, 0, excluded_rate)) OVER everyone AS overall_excluded,
    SUM(if_decided(tp)) OVER everyone AS all_right,
    SUM(if_decided(positives)) OVER everyone AS all_support,
    SUM(if_decided((tp + fp) * positives)) OVER everyone AS by_chance,
    SUM(if_decided((tp + fp) * (tp + fp))) OVER everyone AS predicted_squares,
    SUM(if_decided(positives * positives)) OVER everyone AS actual_squares,

    macro_mean(if_listed(precision)) AS macro_precision,
    macro_mean(if_listed(recall)) AS macro_recall,
    macro_mean(if_listed(f1)) AS macro_f1,
    weighted_mean(if_listed(precision)) AS weighted_precision,
    weighted_mean(if_listed(recall)) AS weighted_recall,
    weighted_mean(if_listed(f1)) AS weighted_f1,
    macro_mean(if_ranked(auc)) AS macro_auc,
    weighted_mean(if_ranked(auc)) AS weighted_auc,
    macro_mean(if_ranked(average_precision)) AS macro_average_precision,
    macro_mean(in_slots($most_classes + 1, 2 * $most_classes, auc)) AS hand_till_auc,
    MAX(in_slots(-2, -2, log_loss)) OVER everyone AS class_log_loss,
    SUM(if_ranked(brier)) OVER everyone AS summed_brier,
    MAX(if_ranked(auc)) OVER same_class AS class_auc,
    MAX(if_ranked(average_precision)) OVER same_class AS class_average_precision,

    -- The classes that an average leaves out: how many, and one of them.
    COUNT(if_listed(CASE WHEN tp + fp = 0 THEN 1 END)) OVER everyone AS unpredicted,
    MIN(if_listed(CASE WHEN tp + fp = 0 THEN evalsql_class END)) OVER everyone AS an_unpredicted,
    COUNT(if_listed(CASE WHEN positives = 0 THEN 1 END)) OVER everyone AS unlabelled,
    MIN(if_listed(CASE WHEN positives = 0 THEN evalsql_class END)) OVER everyone AS an_unlabelled,
    COUNT(if_ranked(CASE WHEN positives = 0 AND negatives > 0 THEN 1 END)) OVER everyone AS unranked,
    MIN(if_ranked(CASE WHEN positives = 0 AND negatives > 0 THEN evalsql_slot END)) OVER everyone
      AS an_unranked
  FROM placed_classes
  WINDOW everyone AS (PARTITION BY $groups), same_class AS (PARTITION BY $groups, evalsql_class)
),

shown_slot AS (
  SELECT *, weight_left(all_support, positives + fp) AS class_tn
  FROM over_classes
  WHERE CASE WHEN $per_class THEN evalsql_slot = -1 AND class_place IS NOT NULL ELSE evalsql_slot = 0 END
)

SELECT
  *,
  ratio(all_right, all_support) AS overall_accuracy,
  -- Gorodkin's generalisation.
  ratio(
    all_right * all_support - by_chance,
    SQRT(excess(all_support * all_support, predicted_squares))
    * SQRT(excess(all_support * all_support, actual_squares))
  ) AS class_mcc,
  ratio(all_right * all_support - by_chance, excess(all_support * all_support, by_chance))
    AS class_kappa,
  CASE WHEN class_log_loss IS NOT NULL THEN summed_brier END AS class_brier,
  specificity_of(fp, class_tn) AS class_specificity,
  fpr_of(fp, class_tn) AS class_fpr,
  npv_of(fn, class_tn) AS class_npv
FROM shown_slot
