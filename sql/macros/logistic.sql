-- Logistic regression, for the calibration slope and intercept: see sql/steps/newton_fits.sql.

-- Newton's rounds write their numbers as doubles, such as 1e0. Spark's analyser gives up after
-- 100 passes, and spends one on each conversion inside a function.
-- Beyond 30 either way this is 0 or 1 to thirteen decimals, and exp could overflow.
CREATE MACRO logistic(x) AS 1e0 / (1e0 + EXP(-LEAST(GREATEST(x, -3e1), 3e1)));
CREATE MACRO logit(p) AS clipped_log(p) - clipped_log(1 - p);
CREATE MACRO residual(p) AS pos - (pos + neg) * p;
CREATE MACRO information(x) AS (pos + neg) * logistic(x) * (1e0 - logistic(x));
CREATE MACRO residual_in(low, high) AS
  CASE WHEN score > low AND score <= high THEN residual(score) ELSE 0 END;

-- A fit starts from a linear discriminant, which scores of exactly 0 or 1 must not sway.
CREATE MACRO tame(x) AS clip(x, LEAST(base_logit, 0) - 6, GREATEST(base_logit, 0) + 6);
CREATE MACRO first_slope() AS
  COALESCE(
    ratio(2 * (pos_mean - neg_mean), net_of(mean_squares, pos_mean * pos_mean + neg_mean * neg_mean)),
    0
  );

-- Newton's step for two unknowns, and the share of it that is safe to take.
CREATE MACRO solved(own_gradient, other_gradient, other_curvature) AS
  CASE
    WHEN h00 * h11 - h01 * h01 > 1e-12 * h00 * h11
    THEN (own_gradient * other_curvature - other_gradient * h01) / (h00 * h11 - h01 * h01)
  END;
CREATE MACRO height_step() AS solved(g0, g1, h11);
CREATE MACRO slope_step() AS solved(g1, g0, h00);
CREATE MACRO damping() AS
  GREATEST(1e0, ABS(height_step()) / 2e0, ABS(slope_step()) / (1e-1 + 7e-1 * ABS(old_slope)));
CREATE MACRO shift_step() AS CASE WHEN shift_curvature > 0e0 THEN shift_gradient / shift_curvature END;
