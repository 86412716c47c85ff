-- How much one more positive at each score would raise the sum of precisions, and one more negative lower it.
-- The extra case changes the precision of every positive with the same or a lower score.
SELECT
  *,
  CASE WHEN $by_cluster THEN MAX(lifts) OVER same_score ELSE lifts END AS lift_below,
  CASE WHEN $by_cluster THEN MAX(falls) OVER same_score ELSE falls END AS fall_below
FROM slopes_below
WINDOW same_score AS (PARTITION BY $keys, $tie)
