-- What all intervals share: the critical value, and how much evidence each class holds.
SELECT
  $z AS critical,
  CASE WHEN $by_cluster THEN clusters ELSE positives + negatives END AS units,
  -- Under 30 clusters or cases, a normal interval takes Student's t, and corrects the variance's bias.
  CASE
    WHEN units >= 30 THEN critical
    WHEN units > 1.5 THEN student_t(units, critical) * SQRT(ratio(as_double(units), units - 1))
  END AS margin_per_se,
  -- How many cases each class counts as, if a cluster tells no more than one case does.
  CASE WHEN $by_cluster THEN ratio(positives * positives, squared_pos_weights(pos_weight_squares, pos_pos))
    ELSE positives END
    AS pos_least_size,
  CASE WHEN $by_cluster THEN ratio(negatives * negatives, squared_neg_weights(neg_weight_squares, neg_neg))
    ELSE negatives END
    AS neg_least_size,
  -- What one such case weighs.
  COALESCE(ratio(CASE WHEN $by_cluster
    THEN squared_pos_weights(pos_weight_squares, pos_pos) ELSE positives END, positives), 0) AS pos_unit,
  COALESCE(ratio(CASE WHEN $by_cluster
    THEN squared_neg_weights(neg_weight_squares, neg_neg) ELSE negatives END, negatives), 0) AS neg_unit
FROM cluster_sums
