-- The ROC curve, from the origin to (1, 1).
SELECT
  $keys,
  place AS evalsql_place,
  shown_threshold(cutoff) AS threshold,
  tp, fp, fn, tn,
  excluded_share(cases_covered(n, tp + fp + fn + tn), n_excluded) AS excluded_rate,
  fpr_of(fp, tn) AS fpr,
  recall_of(tp, fn) AS tpr
FROM curve
