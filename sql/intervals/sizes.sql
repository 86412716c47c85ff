-- What all intervals share: the critical value, and the effective sample size of each class.
SELECT
  $z AS critical,
  CASE WHEN $by_cluster THEN clusters ELSE positives + negatives END AS units,
  -- The multiplier of the standard error. With fewer than 30 clusters or cases, it is Student's t with
  -- a correction for the variance's bias.
  CASE
    WHEN units >= 30 THEN critical
    WHEN units > 1.5 THEN student_t(units, critical) * SQRT(ratio(as_double(units), units - 1))
  END AS margin_per_se,
  -- The effective size of each class if the cases within each cluster were perfectly correlated (Kish's formula).
  CASE WHEN $by_cluster THEN ratio(positives * positives, squared_pos_weights(pos_weight_squares, pos_pos))
    ELSE positives END
    AS pos_least_size,
  CASE WHEN $by_cluster THEN ratio(negatives * negatives, squared_neg_weights(neg_weight_squares, neg_neg))
    ELSE negatives END
    AS neg_least_size,
  -- The class's total weight divided by that effective size.
  COALESCE(ratio(CASE WHEN $by_cluster
    THEN squared_pos_weights(pos_weight_squares, pos_pos) ELSE positives END, positives), 0) AS pos_unit,
  COALESCE(ratio(CASE WHEN $by_cluster
    THEN squared_neg_weights(neg_weight_squares, neg_neg) ELSE negatives END, negatives), 0) AS neg_unit
FROM cluster_sums
