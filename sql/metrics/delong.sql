-- DeLong's standard error of the AUC, from the squares of the cases' placements.
SELECT
  SUM(rise * POWER(all_neg - neg_reached + run / 2, 2)) AS pos_squares,
  -- Summed by parts: each rise raises the placement of every negative below it,
  -- and by half that of those tied with it.
  SUM(
    rise * ((all_neg - neg_reached) * (2 * pos_reached - rise) + run * (pos_reached - 3 * rise / 4))
  ) AS neg_squares,
  CASE
    WHEN NOT $weighted THEN SQRT(
      variance_of_mean(ratio(pos_squares, positives * negatives * negatives), auc, positives)
      + variance_of_mean(ratio(neg_squares, positives * positives * negatives), auc, negatives)
    )
  END AS auc_se,
  clip(auc - critical * auc_se, 0, 1) AS auc_low,
  clip(auc + critical * auc_se, 0, 1) AS auc_high
FROM decisions
