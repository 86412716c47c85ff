-- Copies the fitted estimates to every row of each score range, and restores each row's own weights and logit.
--
-- Replaces: newton_rounds
-- Valid when: distributed
-- Faster when: always
SELECT
  *,
  own_pos AS pos,
  own_neg AS neg,
  own_logit AS x,
  own_logit - of_lead(x - centred, fit_range, range_unless_lead) AS centred,
  of_lead(height, fit_range, range_unless_lead) AS height,
  of_lead(slope, fit_range, range_unless_lead) AS slope,
  of_lead(shift, fit_range, range_unless_lead) AS shift,
  of_lead(slope_move, fit_range, range_unless_lead) AS slope_move,
  of_lead(shift_move, fit_range, range_unless_lead) AS shift_move,
  of_lead(height_curvature, fit_range, range_unless_lead) AS height_curvature,
  of_lead(cross_curvature, fit_range, range_unless_lead) AS cross_curvature,
  of_lead(slope_curvature, fit_range, range_unless_lead) AS slope_curvature,
  of_lead(shift_curvature, fit_range, range_unless_lead) AS shift_curvature
FROM newton_rounds
