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
  excluded_share(n, n_excluded) AS excluded_rate,
  ratio(positives, positives + negatives) AS prevalence,
  CASE WHEN $has_cutoffs THEN MIN(tried_cutoff) ELSE $threshold END AS cutoff,
  shown_threshold(cutoff) AS threshold,
  MAX(CASE WHEN NOT is_probability(shown_threshold(score)) THEN 1 ELSE 0 END) AS improper_scores,
  MIN(low_mark) AS least_mark,
  MAX(high_mark) AS greatest_mark,
  MIN(top_typed) AS evalsql_top
FROM decisions
