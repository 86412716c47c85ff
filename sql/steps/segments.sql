-- The ROC curve as segments, each `rise` positives high and `run` negatives wide.
-- Every area adds up rising segments only, so a plan may leave the flat ones out.
SELECT
  $keys,
  score, pos, neg, n, n_excluded,
  pos AS rise,
  neg AS run,
  tp AS pos_reached,
  fp AS neg_reached,
  positives AS all_pos,
  negatives AS all_neg
FROM running_counts
