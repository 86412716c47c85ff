-- The columns that tell clusters apart. A case with no cluster is a cluster by itself.
-- Such solo cases are summed together where they are alike, and counted as `copies`.
WITH alike AS (
  SELECT
    *,
    CASE WHEN $has_sides AND evalsql_side = 0 THEN rival ELSE score END AS first_score,
    CASE WHEN $has_sides AND evalsql_side = 0 THEN score WHEN $paired THEN rival END AS second_score
  FROM decisions
)

SELECT
  *,
  n AS row_cases,
  NULLIF(ratio(pos - neg, n), 0) AS case_weight,
  CASE
    WHEN cluster_key IS NOT NULL THEN NULL
    WHEN $numbers_cases THEN rival
    WHEN $counts_only AND $has_sides THEN CASE WHEN first_score >= $cutoff_a THEN 1 ELSE 0 END
    WHEN $counts_only THEN flagged
    ELSE first_score
  END AS solo_score,
  CASE
    WHEN cluster_key IS NOT NULL THEN NULL
    WHEN $counts_only AND $has_sides THEN CASE WHEN second_score >= $cutoff_b THEN 1 ELSE 0 END
    ELSE second_score
  END AS solo_rival,
  -- It has the sign of the label, unless that differs between the slots of one case.
  CASE
    WHEN cluster_key IS NOT NULL THEN NULL
    WHEN $numbers_cases THEN ratio(pos + neg, n)
    ELSE ratio(pos - neg, n)
  END AS solo_weight
FROM alike
