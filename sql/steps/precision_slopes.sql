-- How each segment's part of average precision changes with one more case above it.
SELECT
  *,
  lift_by_positive(rise, pos_reached, neg_reached) AS own_lift,
  fall_by_negative(rise, pos_reached, neg_reached) AS own_fall
FROM segments
