-- The metrics over all classes, from those of each class against the rest.
-- Its input has a row for each slot: see class_slots.sql. Windows bring their figures together.
WITH placed_classes AS (
  SELECT
    *,
    $kind_of_slot AS slot_kind,
    -- Not NULL on the decisions of the classes that the averages are over.
    CASE
      WHEN $kind_of_slot <> 'decision' THEN NULL
      -- These are the classes that some label has. That is over all groups, since one may lack a class.
      WHEN $places_by_labels
      THEN MAX(if_kind($kind_of_slot, 'decision', CASE WHEN positives > 0 THEN 1 END))
        OVER (PARTITION BY evalsql_class)
      ELSE $class_place
    END AS class_place
  FROM measures
),

over_classes AS (
  SELECT
    *,
    $top_accuracies,
    MAX(if_kind(slot_kind, 'overall', excluded_rate)) OVER everyone AS overall_excluded,
    SUM(if_kind(slot_kind, 'decision', tp)) OVER everyone AS all_right,
    SUM(if_kind(slot_kind, 'decision', positives)) OVER everyone AS all_support,
    SUM(if_kind(slot_kind, 'decision', (tp + fp) * positives)) OVER everyone AS by_chance,
    SUM(if_kind(slot_kind, 'decision', (tp + fp) * (tp + fp))) OVER everyone AS predicted_squares,
    SUM(if_kind(slot_kind, 'decision', positives * positives)) OVER everyone AS actual_squares,

    macro_mean(if_listed(class_place, precision)) AS macro_precision,
    macro_mean(if_listed(class_place, recall)) AS macro_recall,
    macro_mean(if_listed(class_place, f1)) AS macro_f1,
    weighted_mean(if_listed(class_place, precision), positives) AS weighted_precision,
    weighted_mean(if_listed(class_place, recall), positives) AS weighted_recall,
    weighted_mean(if_listed(class_place, f1), positives) AS weighted_f1,
    macro_mean(if_kind(slot_kind, 'ranking', auc)) AS macro_auc,
    weighted_mean(if_kind(slot_kind, 'ranking', auc), positives) AS weighted_auc,
    macro_mean(if_kind(slot_kind, 'ranking', average_precision)) AS macro_average_precision,
    macro_mean(if_kind(slot_kind, 'balanced', auc)) AS hand_till_auc,
    MAX(if_kind(slot_kind, 'true_score', log_loss)) OVER everyone AS class_log_loss,
    SUM(if_kind(slot_kind, 'ranking', brier)) OVER everyone AS summed_brier,
    MAX(if_kind(slot_kind, 'ranking', auc)) OVER same_class AS class_auc,
    MAX(if_kind(slot_kind, 'ranking', average_precision)) OVER same_class AS class_average_precision,

    -- The classes that an average leaves out: how many, and one of them.
    -- The number of a ranking slot is also its class's number in --classes.
    COUNT(if_listed(class_place, CASE WHEN tp + fp = 0 THEN 1 END)) OVER everyone AS unpredicted,
    MIN(if_listed(class_place, CASE WHEN tp + fp = 0 THEN evalsql_class END)) OVER everyone
      AS an_unpredicted,
    COUNT(if_listed(class_place, CASE WHEN positives = 0 THEN 1 END)) OVER everyone AS unlabelled,
    MIN(if_listed(class_place, CASE WHEN positives = 0 THEN evalsql_class END)) OVER everyone
      AS an_unlabelled,
    COUNT(if_kind(slot_kind, 'ranking', CASE WHEN positives = 0 AND negatives > 0 THEN 1 END))
      OVER everyone AS undefined_area,
    MIN(if_kind(slot_kind, 'ranking', CASE WHEN positives = 0 AND negatives > 0 THEN evalsql_slot END))
      OVER everyone AS an_undefined_area
  FROM placed_classes
  WINDOW everyone AS (PARTITION BY $groups), same_class AS (PARTITION BY $groups, evalsql_class)
),

shown_rows AS (
  SELECT *, weight_left(all_support, positives + fp) AS class_tn
  FROM over_classes
  WHERE CASE WHEN $per_class THEN class_place IS NOT NULL ELSE slot_kind = 'overall' END
)

SELECT
  *,
  ratio(all_right, all_support) AS overall_accuracy,
  -- Gorodkin's generalisation of Matthews' correlation to several classes.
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
FROM shown_rows
