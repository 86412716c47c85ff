-- How many clusters there are, and the sums of products of their counts.
SELECT
  SUM(CASE WHEN cluster_positives + cluster_negatives > 0 THEN copies ELSE 0 END) AS clusters,
  SUM(CASE WHEN cluster_positives > 0 THEN copies ELSE 0 END) AS pos_clusters,
  SUM(CASE WHEN cluster_negatives > 0 THEN copies ELSE 0 END) AS neg_clusters,
  SUM(crossed(cluster_positives, cluster_positives)) AS pos_pos,
  SUM(crossed(cluster_positives, cluster_negatives)) AS pos_neg,
  SUM(crossed(cluster_negatives, cluster_negatives)) AS neg_neg,
  SUM(crossed(cluster_tp, cluster_tp)) AS tp_tp,
  SUM(crossed(cluster_tp, cluster_fp)) AS tp_fp,
  SUM(crossed(cluster_tp, cluster_fn)) AS tp_fn,
  SUM(crossed(cluster_tp, cluster_tn)) AS tp_tn,
  SUM(crossed(cluster_fp, cluster_fp)) AS fp_fp,
  SUM(crossed(cluster_fp, cluster_fn)) AS fp_fn,
  SUM(crossed(cluster_fp, cluster_tn)) AS fp_tn,
  SUM(crossed(cluster_fn, cluster_fn)) AS fn_fn,
  SUM(crossed(cluster_fn, cluster_tn)) AS fn_tn,
  SUM(crossed(cluster_tn, cluster_tn)) AS tn_tn,
  SUM(crossed(cluster_gain, cluster_gain)) AS gain_gain,
  SUM(crossed(cluster_gain, cluster_positives + cluster_negatives)) AS gain_mass,
  CASE WHEN clusters BETWEEN 1 AND 29 THEN 1 ELSE 0 END AS few_clusters
FROM cluster_sums
