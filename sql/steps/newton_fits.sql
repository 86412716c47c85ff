-- Two logistic regressions of the label on the logit of the score, by Newton's method.
-- One has a `height` at the centre of the logits, and a `slope`; the other only a `shift`.
-- Each row carries its group's estimates, so the input is read once.
--
-- Repeated 12 times: gradients, stepped
WITH logits AS (
  SELECT
    *,
    CASE WHEN score IS NULL THEN 0 ELSE logit(score) END AS x,
    logit(ratio(SUM(pos) OVER everyone, SUM(pos + neg) OVER everyone)) AS base_logit,
    logit(
      ratio(SUM((pos + neg) * clip(score, 0, 1)) OVER everyone, SUM(pos + neg) OVER everyone)
    ) AS mean_logit
  FROM segments
  WINDOW everyone AS (PARTITION BY $keys)
),

moments AS (
  SELECT
    *,
    ratio(SUM(pos * tame(x)) OVER everyone, SUM(pos) OVER everyone) AS pos_mean,
    ratio(SUM(neg * tame(x)) OVER everyone, SUM(neg) OVER everyone) AS neg_mean,
    ratio(SUM(pos * POWER(tame(x), 2)) OVER everyone, SUM(pos) OVER everyone)
    + ratio(SUM(neg * POWER(tame(x), 2)) OVER everyone, SUM(neg) OVER everyone) AS mean_squares
  FROM logits
  WINDOW everyone AS (PARTITION BY $keys)
),

started AS (
  SELECT
    *,
    x - (pos_mean + neg_mean) / 2 AS centred,
    base_logit AS height,
    first_slope() AS slope,
    base_logit - mean_logit AS shift
  FROM moments
),

gradients AS (
  SELECT
    $keys, cluster_key, score, pos, neg, n, n_excluded, low_mark, high_mark,
    rise, tied_pos, run, placement, pos_reached, neg_reached, all_pos, all_neg,
    x,
    centred,
    height AS old_height,
    slope AS old_slope,
    shift AS old_shift,
    SUM(residual(logistic(height + slope * centred))) OVER everyone AS g0,
    SUM(residual(logistic(height + slope * centred)) * centred) OVER everyone AS g1,
    SUM(information(height + slope * centred)) OVER everyone AS h00,
    SUM(information(height + slope * centred) * centred) OVER everyone AS h01,
    SUM(information(height + slope * centred) * centred * centred) OVER everyone AS h11,
    SUM(residual(logistic(shift + x))) OVER everyone AS shift_gradient,
    SUM(information(shift + x)) OVER everyone AS shift_curvature
  FROM started
  WINDOW everyone AS (PARTITION BY $keys)
),

stepped AS (
  SELECT
    $keys, cluster_key, score, pos, neg, n, n_excluded, low_mark, high_mark,
    rise, tied_pos, run, placement, pos_reached, neg_reached, all_pos, all_neg,
    x,
    centred,
    old_height + height_step() / damping() AS height,
    old_slope + slope_step() / damping() AS slope,
    old_shift + clip(shift_step(), -2e0, 2e0) AS shift,
    ABS(height_step()) + ABS(slope_step()) AS slope_move,
    ABS(shift_step()) AS shift_move
  FROM gradients
)

SELECT * FROM stepped
