-- The columns that tell clusters apart. A case with no cluster is a cluster by itself.
-- Such solo cases are summed together where their scores and weights agree, and counted as `copies`.
SELECT
  *,
  n AS row_cases,
  NULLIF(ratio(pos - neg, n), 0) AS case_weight,
  CASE WHEN cluster_key IS NULL THEN score END AS solo_score,
  CASE WHEN $paired AND cluster_key IS NULL THEN rival END AS solo_rival,
  CASE WHEN cluster_key IS NULL THEN ratio(pos - neg, n) END AS solo_weight
FROM decisions
