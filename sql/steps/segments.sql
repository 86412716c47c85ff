-- The ROC curve as segments, each `rise` positives high and `run` negatives wide.
-- Every area adds up rising segments only, so a plan may leave the flat ones out.
-- A `placement` is how much of the other class scores higher, with ties as half.
SELECT
  $keys,
  score, score_range, pos, neg, n, n_excluded, guard_low, guard_high,
  flagged_pos, flagged_neg, cutoff_low, cutoff_high,
  pos AS rise,
  pos AS tied_pos,
  neg AS run,
  fp - neg / 2 AS placement,
  tp AS pos_reached,
  fp AS neg_reached,
  positives AS all_pos,
  negatives AS all_neg
FROM running_counts
