-- The AUC: the share of positive-negative pairs in which the positive scores higher, with a tie counting half.
SELECT
  SUM(rise * placement) AS losses,
  SUM(rise * run) AS ties,
  -- Clipped so that rounding error cannot take the AUC outside [0, 1].
  ratio(
    LEAST(GREATEST(positives * negatives - losses, 0), positives * negatives), positives * negatives
  ) AS auc,
  2 * auc - 1 AS gini,
  -- Binning can only turn a won or lost pair into a tie, which is worth half.
  ratio(ties, 2 * positives * negatives) AS auc_error
FROM decisions
