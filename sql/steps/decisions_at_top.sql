-- The fraction of each row that is flagged, from 0 to 1, when only each group's top-scoring cases are flagged.
-- Cases tied at the cutoff share the remaining budget equally.
WITH budgeted AS (
  SELECT *, top_size + top_percent * total / 100 AS budget FROM weighted_ranks CROSS JOIN tops
),

shared AS (
  SELECT
    *,
    CASE
      WHEN score IS NULL OR excess(budget, reached - tied) = 0 THEN 0
      WHEN excess(reached, budget) = 0 THEN 1
      ELSE ratio(budget - (reached - tied), tied)
    END AS flagged
  FROM budgeted
)

SELECT *, CASE WHEN flagged > 0 THEN score END AS tried_cutoff FROM shared
