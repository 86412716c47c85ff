-- How many cases there are of each kind.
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
  -- For the guard.
  MIN(guard_low) AS least_guard,
  MAX(guard_high) AS greatest_guard,
  MIN(top_typed) AS evalsql_top
FROM decisions
