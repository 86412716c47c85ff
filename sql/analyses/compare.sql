-- DeLong's paired test of the difference in AUC.
-- Its variance follows from how far each case's placement moves between the two models, so no pair
-- of rows is ever formed.
WITH moved AS (
  SELECT *, below_a - below_b AS shift FROM placements
),

shift_sums AS (
  SELECT
    $keys,
    COALESCE(SUM(n), 0) AS n,
    COALESCE(SUM(n_excluded), 0) AS n_excluded,
    SUM(pos) AS positives,
    SUM(neg) AS negatives,
    SUM(pos * below_a) AS wins_a,
    SUM(pos * below_b) AS wins_b,
    SUM(pos * shift) AS wins_gained,
    SUM(pos * shift * shift) AS pos_squares,
    SUM(neg * shift * shift) AS neg_squares,
    -- Placements are exact halves, so this finds a variance of zero without rounding.
    MAX(CASE WHEN pos > 0 THEN shift END) - MIN(CASE WHEN pos > 0 THEN shift END)
    + MAX(CASE WHEN neg > 0 THEN shift END) - MIN(CASE WHEN neg > 0 THEN shift END) AS spread
  FROM moved
  GROUP BY $keys
),

difference AS (
  SELECT *, ratio(wins_gained, positives * negatives) AS auc_diff FROM shift_sums
),

difference_error AS (
  SELECT
    *,
    CASE
      WHEN NOT $weighted THEN SIGN(spread) * SQRT(
        variance_of_mean(ratio(pos_squares, positives * negatives * negatives), auc_diff, positives)
        + variance_of_mean(ratio(neg_squares, positives * positives * negatives), auc_diff, negatives)
      )
    END AS diff_se
  FROM difference
),

tested AS (
  SELECT
    *,
    ratio(auc_diff, diff_se) AS z,
    tail_point(ratio(auc_diff, diff_se)) AS u,
    $z * diff_se AS margin
  FROM difference_error
)

SELECT
  $keys,
  $model_a AS model_a,
  $model_name AS model_b,
  n,
  n_excluded,
  auc_of(wins_a, positives, negatives) AS auc_a,
  auc_of(wins_b, positives, negatives) AS auc_b,
  auc_diff,
  clip(auc_diff - margin, -1, 1) AS diff_low,
  clip(auc_diff + margin, -1, 1) AS diff_high,
  z,
  CASE WHEN diff_se IS NOT NULL AND auc_diff = 0 THEN 1 ELSE both_tails(z, u) END AS p_value
FROM tested
