-- Wilson's score intervals of the rates.
SELECT
  $z AS critical,

  widened(
    critical, tp + tn, fp + fn,
    tp_tp + 2 * tp_tn + tn_tn, tp_fp + tp_fn + fp_tn + fn_tn, fp_fp + 2 * fp_fn + fn_fn
  ) AS accuracy_z,
  wilson_low(tp + tn, fp + fn, accuracy_z) AS accuracy_low,
  wilson_high(tp + tn, fp + fn, accuracy_z) AS accuracy_high,
  1 - accuracy_high AS error_rate_low,
  1 - accuracy_low AS error_rate_high,

  widened(critical, tp, fp, tp_tp, tp_fp, fp_fp) AS precision_z,
  wilson_low(tp, fp, precision_z) AS precision_low,
  wilson_high(tp, fp, precision_z) AS precision_high,

  widened(critical, tp, fn, tp_tp, tp_fn, fn_fn) AS recall_z,
  wilson_low(tp, fn, recall_z) AS recall_low,
  wilson_high(tp, fn, recall_z) AS recall_high,
  1 - recall_high AS fnr_low,
  1 - recall_low AS fnr_high,

  widened(critical, tn, fp, tn_tn, fp_tn, fp_fp) AS specificity_z,
  wilson_low(tn, fp, specificity_z) AS specificity_low,
  wilson_high(tn, fp, specificity_z) AS specificity_high,
  1 - specificity_high AS fpr_low,
  1 - specificity_low AS fpr_high,

  widened(critical, tn, fn, tn_tn, fn_tn, fn_fn) AS npv_z,
  wilson_low(tn, fn, npv_z) AS npv_low,
  wilson_high(tn, fn, npv_z) AS npv_high,

  widened(
    critical, tp + fp, fn + tn,
    tp_tp + 2 * tp_fp + fp_fp, tp_fn + tp_tn + fp_fn + fp_tn, fn_fn + 2 * fn_tn + tn_tn
  ) AS flag_rate_z,
  wilson_low(tp + fp, fn + tn, flag_rate_z) AS flag_rate_low,
  wilson_high(tp + fp, fn + tn, flag_rate_z) AS flag_rate_high,

  widened(critical, positives, negatives, pos_pos, pos_neg, neg_neg) AS prevalence_z,
  wilson_low(positives, negatives, prevalence_z) AS prevalence_low,
  wilson_high(positives, negatives, prevalence_z) AS prevalence_high
FROM decisions
