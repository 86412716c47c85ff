-- How each ROC segment's contribution to average precision changes if one more case is ranked above it.
SELECT
  *,
  lift_by_positive(rise, pos_reached, neg_reached) AS own_lift,
  fall_by_negative(rise, pos_reached, neg_reached) AS own_fall
FROM segments
