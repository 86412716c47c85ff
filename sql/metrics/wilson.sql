-- Wilson's score intervals of the rates.
SELECT
  $z AS critical,
  wilson_low(tp + tn, fp + fn, critical) AS accuracy_low,
  wilson_high(tp + tn, fp + fn, critical) AS accuracy_high,
  wilson_low(tp, fp, critical) AS precision_low,
  wilson_high(tp, fp, critical) AS precision_high,
  wilson_low(tp, fn, critical) AS recall_low,
  wilson_high(tp, fn, critical) AS recall_high,
  wilson_low(tn, fp, critical) AS specificity_low,
  wilson_high(tn, fp, critical) AS specificity_high,
  wilson_low(tn, fn, critical) AS npv_low,
  wilson_high(tn, fn, critical) AS npv_high
FROM decisions
