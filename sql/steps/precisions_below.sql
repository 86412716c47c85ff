-- How much one more case at each score would add to the positives' precisions, or take from them.
-- It changes the precision of each positive that scores no higher.
SELECT
  *,
  CASE WHEN $by_cluster THEN MAX(lifts) OVER same_score ELSE lifts END AS lift_below,
  CASE WHEN $by_cluster THEN MAX(falls) OVER same_score ELSE falls END AS fall_below
FROM slopes_below
WINDOW same_score AS (PARTITION BY $keys, $tie)
