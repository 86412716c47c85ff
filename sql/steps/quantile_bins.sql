-- Each score in a bin, with the bins of about equal weight, from the lowest score up.
SELECT
  $keys,
  quantile_bin(rest(positives, tp) + rest(negatives, fp), positives + negatives) AS bin,
  score AS low,
  score AS high,
  score,
  pos,
  neg,
  n
FROM running_counts
WHERE score IS NOT NULL
