-- The margin of a normal interval. A variance of 0 says nothing of the next case, and gives none.
--
-- For each metric of the kind: logarithmic, normal
SELECT
  CASE
    WHEN metric_variance > 0 AND is_bounded(metric)
    THEN margin_per_se * SQRT(
      CASE
        WHEN $stratified AND is_logarithmic() THEN metric_variance + log_variance_of_unseen(metric_unseen, metric)
        WHEN $stratified THEN metric_variance + variance_of_unseen(metric_unseen)
        ELSE metric_variance
      END
    )
  END AS metric_margin
FROM cluster_sums
