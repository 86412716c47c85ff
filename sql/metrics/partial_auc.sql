-- The area under the ROC curve up to a false positive rate, with McClish's scaling: 0.5 is chance and 1 is perfect.
SELECT
  SUM(
    rise * CASE
      WHEN neg_reached <= $max_fpr * all_neg THEN $max_fpr * all_neg - neg_reached + run / 2
      ELSE ratio(POWER(GREATEST($max_fpr * all_neg - neg_reached + run, 0), 2), 2 * run)
    END
  ) AS early_wins,
  $max_fpr AS reach,
  CASE WHEN positives > 0 THEN ratio(COALESCE(early_wins, 0), positives * negatives) END AS early_area,
  (1 + (early_area - reach * reach / 2) / (reach - reach * reach / 2)) / 2 AS partial_auc
FROM decisions
