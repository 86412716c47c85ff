-- How many clusters there are, and the sums of products of their counts.
SELECT
  SUM(CASE WHEN cluster_positives + cluster_negatives > 0 THEN copies ELSE 0 END) AS clusters,
  SUM(CASE WHEN cluster_positives > 0 THEN copies ELSE 0 END) AS pos_clusters,
  SUM(CASE WHEN cluster_negatives > 0 THEN copies ELSE 0 END) AS neg_clusters,
  SUM(cross_product(cluster_positives, cluster_positives, copies)) AS pos_pos,
  SUM(cross_product(cluster_positives, cluster_negatives, copies)) AS pos_neg,
  SUM(cross_product(cluster_negatives, cluster_negatives, copies)) AS neg_neg,
  SUM(cross_product(cluster_gain, cluster_gain, copies)) AS gain_gain,
  SUM(cross_product(cluster_gain, cluster_positives + cluster_negatives, copies)) AS gain_mass
FROM cluster_sums
