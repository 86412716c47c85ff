-- Quantile bins along a curve, and the thinning of its points.

-- The quantile bin of a score, where `ahead` is the weight ranked before it, out of `total`. Ties share a bin.
CREATE MACRO quantile_bin(ahead, total) AS
  LEAST($bins, 1 + FLOOR(nudged_up($bins * ahead / NULLIF(total, 0), $bins * tolerance())));

-- Thinning cuts the ROC curve's path from (0, 0) to (1, 1) into equal stretches, and keeps the first point in each.
-- Each point can be judged from its own row, so no extra pass is needed.
-- `progress` is a point's position along the path, from 0 to 1. With only one class, it uses the rate that is defined.
CREATE MACRO progress(tpr, fpr) AS (COALESCE(tpr, fpr) + COALESCE(fpr, tpr)) / 2;
-- The number of a point's stretch. The 1e-9 keeps rounding error from moving a point that is on a cut.
CREATE MACRO stretch(tp, fp, positives, negatives) AS
  LEAST(
    $max_points - 2,
    FLOOR(($max_points - 1) * progress(ratio(tp, positives), ratio(fp, negatives)) + 1e-9)
  );
-- Whether the point that added `pos` and `neg` is in a later stretch than the point before it.
CREATE MACRO enters_stretch(tp, fp, pos, neg, positives, negatives) AS
  stretch(tp, fp, positives, negatives) > stretch(tp - pos, fp - neg, positives, negatives);

-- The sort key of sql/steps/best_point.sql: the merit to twelve decimals, with NULL below every real value.
CREATE MACRO rounded_merit(merit) AS FLOOR(COALESCE(merit, -2) * 1e12 + 0.5);
