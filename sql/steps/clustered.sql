-- What tells the clusters apart. Cases that have none, and are alike, count as copies of one.
SELECT
  *,
  n AS row_cases,
  NULLIF(ratio(pos - neg, n), 0) AS case_weight,
  CASE WHEN cluster_key IS NULL THEN score END AS solo_score,
  CASE WHEN $paired AND cluster_key IS NULL THEN rival END AS solo_rival,
  CASE WHEN cluster_key IS NULL THEN ratio(pos - neg, n) END AS solo_weight
FROM decisions
