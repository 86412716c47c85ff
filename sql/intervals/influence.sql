-- A metric's variance is the sum of the squares of how far each cluster moves it.
-- A case with no cluster is one by itself. The derivatives come from the metric's formula.
--
-- For each metric of the kind: share, bounded, logarithmic, normal, balanced
SELECT
  influence() AS metric_influence,
  variance_by_influence() AS metric_variance,
  clusters_under() AS metric_clusters,
  unseen_move() AS metric_unseen,
  one_case_step() AS metric_step
FROM cluster_sums
