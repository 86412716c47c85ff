-- The weight of the pairs that are ranked wrongly, from one running sum over one sort of the rows.
-- A streamed sum runs on one core, and streamed_counts takes three. This gives only what the plain AUC needs.
--
-- Replaces: sums
-- Valid when: duckdb, one_group, area_only, may_merge
-- Faster when: many_scores
WITH falling_cases AS (
  -- A case has one class, and counts or is left out, so two signed numbers carry all four through the sort.
  SELECT score, pos - neg AS signed_weight, n - n_excluded AS signed_count FROM cases ORDER BY score DESC
),

streamed_sums AS (
  SELECT
    signed_weight, signed_count,
    CASE
      WHEN LEAD(score) OVER () > score THEN ERROR('DuckDB did not keep the sorted scores in order')
      WHEN score = LAG(score) OVER () OR score = LEAD(score) OVER () THEN score
    END AS tied_score,
    FSUM(GREATEST(-signed_weight, 0)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS fp
  FROM falling_cases
),

-- A row for each score that is tied, and one for all the others together.
tie_sums AS (
  SELECT
    tied_score,
    FSUM(GREATEST(signed_weight, 0)) AS pos,
    FSUM(GREATEST(-signed_weight, 0)) AS neg,
    SUM(GREATEST(signed_count, 0)) AS counted,
    SUM(GREATEST(-signed_count, 0)) AS left_out,
    MAX(fp) AS neg_reached,
    FSUM(GREATEST(signed_weight, 0) * fp) AS untied_losses
  FROM streamed_sums
  GROUP BY tied_score
)

SELECT
  COALESCE(SUM(counted), 0) AS n,
  COALESCE(SUM(left_out), 0) AS n_excluded,
  FSUM(pos) AS positives,
  FSUM(neg) AS negatives,
  FSUM(CASE WHEN tied_score IS NULL THEN untied_losses ELSE pos * (neg_reached - neg / 2) END) AS losses
FROM tie_sums
