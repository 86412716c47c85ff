-- A paired test of two models: DeLong's of their AUCs, or McNemar's of their decisions.
WITH tested AS (
  SELECT
    *,
    CASE WHEN $of_decisions THEN accuracy_diff ELSE auc_diff END AS difference,
    critical * CASE WHEN $of_decisions THEN accuracy_diff_se ELSE auc_diff_se END AS margin,
    CASE WHEN $of_decisions THEN mcnemar_z ELSE ratio(auc_diff, auc_diff_se) END AS z
  FROM measures
),

tailed AS (
  SELECT *, tail_point(z) AS u FROM tested
)

SELECT
  *,
  $model_a AS model_a,
  $model_name AS model_b,
  clip(difference - margin, -1, 1) AS diff_low,
  clip(difference + margin, -1, 1) AS diff_high,
  CASE WHEN margin IS NOT NULL AND difference = 0 THEN 1 ELSE both_tails(z, u) END AS p_value
FROM tailed
