-- The number of clusters, and the sums of squares and cross-products of their totals, which variances need.
SELECT
  SUM(CASE WHEN cluster_positives + cluster_negatives > 0 THEN copies ELSE 0 END) AS clusters,
  SUM(CASE WHEN cluster_positives > 0 THEN copies ELSE 0 END) AS pos_clusters,
  SUM(CASE WHEN cluster_negatives > 0 THEN copies ELSE 0 END) AS neg_clusters,
  SUM(covariation(cluster_positives, cluster_positives, stratum_positives, copies, sampling_factor)) AS pos_pos,
  SUM(covariation(cluster_positives, cluster_negatives, stratum_negatives, copies, sampling_factor)) AS pos_neg,
  SUM(covariation(cluster_negatives, cluster_negatives, stratum_negatives, copies, sampling_factor)) AS neg_neg,
  SUM(covariation(cluster_gain, cluster_gain, stratum_gain, copies, sampling_factor)) AS gain_gain,
  SUM(covariation(cluster_gain, cluster_positives + cluster_negatives,
    stratum_positives + stratum_negatives, copies, sampling_factor))
    AS gain_mass
FROM cluster_sums
