-- The regressions of newton_fits, with one row of estimates for each group, joined to its cases.
--
-- Replaces: fits
-- Valid when: duckdb
-- Faster when: many_rows, fitted
-- Repeated 12 times: fit_gradients, fit_stepped
WITH points AS (
  SELECT ROW(0, $keys) AS point_group, clip(score, 0, 1) AS chance, logit(score) AS x, pos, neg
  FROM cases
  WHERE score IS NOT NULL
),

fit_logits AS (
  SELECT
    point_group AS fit_group,
    logit(ratio(SUM(pos), SUM(pos + neg))) AS base_logit,
    logit(ratio(SUM((pos + neg) * chance), SUM(pos + neg))) AS mean_logit
  FROM points
  GROUP BY point_group
),

fit_moments AS (
  SELECT
    fit_group, base_logit, mean_logit,
    ratio(SUM(pos * tame(x)), SUM(pos)) AS pos_mean,
    ratio(SUM(neg * tame(x)), SUM(neg)) AS neg_mean,
    ratio(SUM(pos * tame(x) * tame(x)), SUM(pos)) + ratio(SUM(neg * tame(x) * tame(x)), SUM(neg))
      AS mean_squares
  FROM points
  INNER JOIN fit_logits ON point_group IS NOT DISTINCT FROM fit_group
  GROUP BY fit_group, base_logit, mean_logit
),

fit_started AS (
  SELECT
    fit_group,
    (pos_mean + neg_mean) / 2 AS centre,
    base_logit AS height,
    first_slope() AS slope,
    base_logit - mean_logit AS shift
  FROM fit_moments
),

fit_gradients AS (
  SELECT
    fit_group,
    MIN(centre) AS old_centre,
    MIN(height) AS old_height,
    MIN(slope) AS old_slope,
    MIN(shift) AS old_shift,
    SUM(residual(logistic(height + slope * (x - centre)))) AS g0,
    SUM(residual(logistic(height + slope * (x - centre))) * (x - centre)) AS g1,
    SUM(information(height + slope * (x - centre))) AS h00,
    SUM(information(height + slope * (x - centre)) * (x - centre)) AS h01,
    SUM(information(height + slope * (x - centre)) * (x - centre) * (x - centre)) AS h11,
    SUM(residual(logistic(shift + x))) AS shift_gradient,
    SUM(information(shift + x)) AS shift_curvature
  FROM points
  INNER JOIN fit_started ON point_group IS NOT DISTINCT FROM fit_group
  GROUP BY fit_group
),

fit_stepped AS (
  SELECT
    fit_group,
    old_centre AS centre,
    old_height + height_step() / damping() AS height,
    old_slope + slope_step() / damping() AS slope,
    old_shift + clip(shift_step(), -2e0, 2e0) AS shift,
    ABS(height_step()) + ABS(slope_step()) AS slope_move,
    ABS(shift_step()) AS shift_move
  FROM fit_gradients
)

SELECT * FROM segments LEFT JOIN fit_stepped ON ROW(0, $keys) IS NOT DISTINCT FROM fit_group
