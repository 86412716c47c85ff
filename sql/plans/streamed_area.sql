-- The weight of the pairs that are ranked wrongly, streamed over one sort, as in streamed_counts.
-- Tied negatives come first, so a positive lies halfway from the start of its tie to itself.
--
-- Replaces: sums
-- Valid when: duckdb, one_group, area_only, may_merge
-- Faster when: many_scores
WITH sorted_weights AS (
  SELECT score, pos - neg AS signed_weight, n - n_excluded AS signed_count
  FROM cases
  ORDER BY score DESC, pos - neg
),

negatives_passed AS (
  SELECT
    *,
    LAG(score) OVER () AS last_score,
    SUM(GREATEST(-signed_weight, 0)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS fp
  FROM sorted_weights
),

ties_started AS (
  SELECT
    signed_weight,
    signed_count,
    fp,
    MAX(
      CASE
        WHEN last_score > score THEN fp - GREATEST(-signed_weight, 0)
        WHEN last_score < score THEN ERROR('DuckDB did not keep the sorted scores in order')
        ELSE 0
      END
    ) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS fp_before_tie
  FROM negatives_passed
)

SELECT
  SUM(GREATEST(signed_count, 0)) AS n,
  SUM(GREATEST(-signed_count, 0)) AS n_excluded,
  SUM(GREATEST(signed_weight, 0)) AS positives,
  SUM(GREATEST(-signed_weight, 0)) AS negatives,
  SUM(GREATEST(signed_weight, 0) * (fp + fp_before_tie) / 2) AS losses
FROM ties_started
