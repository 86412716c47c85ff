-- Wilson's interval for average precision, with an effective sample size of at most the number of positives.
-- A case affects the metric through its own precision, and by changing the precision of each positive ranked below it.
SELECT
  SUM(covariation(cluster_precision_moves, cluster_precision_moves,
    stratum_precision_moves, copies, sampling_factor)) AS cluster_move_squares,
  SUM(covariation(cluster_precision_moves, cluster_positives, stratum_positives, copies, sampling_factor))
    AS cluster_move_products,
  ratio(cluster_precision_moves - average_precision * cluster_positives, positives)
    AS average_precision_influence,
  ratio(
    CASE
      WHEN $by_cluster THEN excess(
        cluster_move_squares + POWER(average_precision, 2) * pos_pos,
        2 * average_precision * cluster_move_products
      )
      ELSE excess(
        case_move_squares + POWER(average_precision, 2) * positives, 2 * average_precision * pos_moves_summed
      )
    END,
    positives * positives
  ) AS average_precision_variance,
  pos_clusters AS average_precision_clusters,
  SQRT(ratio(average_precision_variance, clusters)) AS average_precision_step,
  CASE
    WHEN average_precision_variance < 1e-20 OR average_precision > 1 - 1e-12 THEN pos_least_size
    ELSE LEAST(
      average_precision * (1 - average_precision) / average_precision_variance
      * CASE
        WHEN has_few_clusters(pos_clusters)
        THEN POWER(critical / student_t(pos_clusters, critical), 2) / bias_correction(pos_clusters)
        ELSE 1
      END,
      CASE WHEN $clustered THEN as_double(pos_cases) ELSE pos_least_size END
    )
  END AS average_precision_size,
  -- For a stratified sample, the average precision if a sparsely labelled stratum had shown one more positive, with a
  -- precision equal to the prevalence.
  ratio(precisions + unseen_positives * prevalence, positives + unseen_positives) AS precision_after_unseen,
  ABS(average_precision - precision_after_unseen) AS average_precision_unseen,
  ratio(
    precision_after_unseen * (1 - precision_after_unseen),
    average_precision_variance + POWER(average_precision - precision_after_unseen, 2)
  ) AS size_after_unseen,
  CASE
    WHEN $stratified AND excess(average_precision, precision_after_unseen) > 0 THEN LEAST(
      wilson_low(average_precision, average_precision_size, critical),
      wilson_low(precision_after_unseen, size_after_unseen, critical)
    )
    ELSE wilson_low(average_precision, average_precision_size, critical)
  END AS average_precision_low,
  wilson_high(average_precision, average_precision_size, critical) AS average_precision_high
FROM cluster_sums
