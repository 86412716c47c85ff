-- Each row's fitted probabilities, and the change in the calibration slope and intercept per unit of its residual.
SELECT
  *,
  logistic(height + slope * centred) AS line_fit,
  logistic(shift + x) AS shift_fit,
  over_determinant(
    height_curvature * centred - cross_curvature, height_curvature, cross_curvature, slope_curvature
  ) AS slope_leverage,
  CASE WHEN shift_move <= 1e-5 THEN shift_step(1e0, shift_curvature) END AS shift_leverage
FROM newton_rounds
