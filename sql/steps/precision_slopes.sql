-- How each segment's precision, times its rise, changes with one more positive or negative above it.
SELECT
  *,
  COALESCE(ratio(rise * neg_reached, POWER(pos_reached + neg_reached, 2)), 0) AS own_lift,
  COALESCE(ratio(rise * pos_reached, POWER(pos_reached + neg_reached, 2)), 0) AS own_fall
FROM decisions
