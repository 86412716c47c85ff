-- Each row takes the estimates from a leading row of its range, and its own weights back.
--
-- Replaces: newton_rounds
-- Valid when: distributed
-- Faster when: always
SELECT
  *,
  own_pos AS pos,
  own_neg AS neg,
  own_logit AS x,
  own_logit - of_lead(x - centred) AS centred,
  of_lead(height) AS height,
  of_lead(slope) AS slope,
  of_lead(shift) AS shift,
  of_lead(slope_move) AS slope_move,
  of_lead(shift_move) AS shift_move,
  of_lead(height_curvature) AS height_curvature,
  of_lead(cross_curvature) AS cross_curvature,
  of_lead(slope_curvature) AS slope_curvature,
  of_lead(shift_curvature) AS shift_curvature
FROM newton_rounds
