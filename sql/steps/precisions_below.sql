-- How much one more case at each score would add to the positives' precisions, or take from them.
-- It changes the precision of each positive that scores no higher.
SELECT
  *,
  precision_of(pos_reached, neg_reached)
  + CASE WHEN $by_cluster THEN MAX(lifts) OVER same_score ELSE lifts END AS pos_move,
  CASE WHEN $by_cluster THEN MAX(falls) OVER same_score ELSE falls END AS neg_move
FROM slopes_below
WINDOW same_score AS (PARTITION BY $keys, $places, $tie)
