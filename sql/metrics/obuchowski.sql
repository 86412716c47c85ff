-- Obuchowski's standard error of an AUC, or of a difference of two, under weights and clusters.
-- For each cluster, a sums its positives' placements and b its negatives'. The variance needs the squares and products
-- of these after centring on the class means. They are expanded here, so that one pass is enough.
-- The covariance is subtracted because a higher AUC changes the two classes' placements in opposite directions.
SELECT
  SUM(covariation(cluster_pos_places, cluster_pos_places, stratum_pos_places, copies, sampling_factor)) AS a_a,
  SUM(covariation(cluster_pos_places, cluster_neg_places, stratum_neg_places, copies, sampling_factor)) AS a_b,
  SUM(covariation(cluster_neg_places, cluster_neg_places, stratum_neg_places, copies, sampling_factor)) AS b_b,
  SUM(covariation(cluster_pos_places, cluster_positives, stratum_positives, copies, sampling_factor)) AS a_pos,
  SUM(covariation(cluster_pos_places, cluster_negatives, stratum_negatives, copies, sampling_factor)) AS a_neg,
  SUM(covariation(cluster_neg_places, cluster_positives, stratum_positives, copies, sampling_factor)) AS b_pos,
  SUM(covariation(cluster_neg_places, cluster_negatives, stratum_negatives, copies, sampling_factor)) AS b_neg,
  ratio(pos_places, positives) AS mean_a,
  ratio(neg_places, negatives) AS mean_b,
  ratio(as_double(pos_clusters), pos_clusters - 1) AS pos_scale,
  ratio(as_double(neg_clusters), neg_clusters - 1) AS neg_scale,
  pos_scale * (a_a + mean_a * mean_a * pos_pos) + neg_scale * (b_b + mean_b * mean_b * neg_neg)
    AS gross_squares,
  2 * pos_scale * mean_a * a_pos + 2 * neg_scale * mean_b * b_neg
  + 2 * ratio(as_double(clusters), clusters - 1)
    * (a_b - mean_b * a_neg - mean_a * b_pos + mean_a * mean_b * pos_neg) AS deducted_squares,
  ratio(SQRT(excess(gross_squares, deducted_squares)), positives * negatives) AS obuchowski_se
FROM cluster_sums
