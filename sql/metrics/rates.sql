-- Every rate of a confusion matrix.
SELECT
  ratio(tp + tn, tp + fp + fn + tn) AS accuracy,
  ratio(fp + fn, tp + fp + fn + tn) AS error_rate,
  precision_of(tp, fp) AS precision,
  recall_of(tp, fn) AS recall,
  specificity_of(fp, tn) AS specificity,
  fpr_of(fp, tn) AS fpr,
  ratio(fn, tp + fn) AS fnr,
  npv_of(fn, tn) AS npv,
  f1_of(tp, fp, fn) AS f1,
  (1 + youden_of(tp, fp, fn, tn)) / 2 AS balanced_accuracy,
  mcc_of(tp, fp, fn, tn) AS mcc,
  ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)) AS kappa,
  ratio(tp + fp, tp + fp + fn + tn) AS flag_rate,
  ratio(recall_of(tp, fn), fpr) AS lr_positive,
  ratio(fnr, specificity) AS lr_negative
FROM decisions
