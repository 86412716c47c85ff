-- A paired test of two models: DeLong's test of their AUCs, or McNemar's test of their accuracies.
WITH tested AS (
  SELECT
    *,
    CASE WHEN $of_decisions THEN accuracy_diff ELSE auc_diff END AS difference,
    CASE WHEN $of_decisions THEN steadied_diff ELSE auc_diff END AS centre,
    CASE
      WHEN $of_decisions THEN steadied_se * t_critical(clusters, critical) * SQRT(bias_correction(clusters))
      -- A standard error of 0 would give an interval of no width. Use instead the standard error that one extra case in
      -- favour of each model would give.
      WHEN auc_diff_se = 0 THEN auc_critical * SQRT(2e0) * auc_step
      ELSE auc_critical * auc_diff_se
    END AS margin,
    CASE WHEN $of_decisions THEN mcnemar_z ELSE ratio(auc_diff, auc_diff_se) END AS z,
    CASE
      WHEN $of_decisions THEN steadied_z
      ELSE z_from_t(LEAST(pos_clusters, neg_clusters), ratio(auc_diff, auc_diff_se))
    END AS deviate
  FROM measures
),
tailed AS (
  SELECT *, tail_argument(deviate) AS u FROM tested
)
SELECT
  *,
  $model_a AS model_a,
  $model_name AS model_b,
  clip(centre - margin, -1, 1) AS diff_low,
  clip(centre + margin, -1, 1) AS diff_high,
  CASE WHEN difference = 0 AND ($of_decisions OR margin IS NOT NULL) THEN 1 ELSE two_sided_p(deviate, u) END
    AS p_value
FROM tailed
