-- How many cases there are, and the confusion matrix by conditional aggregation.
SELECT
  COALESCE(SUM(n), 0) AS n,
  COALESCE(SUM(n_excluded), 0) AS n_excluded,
  SUM(pos) AS positives,
  SUM(neg) AS negatives,
  SUM(pos * flagged) AS tp,
  SUM(neg * flagged) AS fp,
  SUM(pos * (1 - flagged)) AS fn,
  SUM(neg * (1 - flagged)) AS tn,
  CASE WHEN $each_threshold THEN MAX(tried_cutoff) ELSE $threshold END AS cutoff,
  shown_threshold(cutoff) AS threshold
FROM decisions
