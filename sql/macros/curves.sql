-- Quantile bins along a curve, and the thinning of its points.

-- The bin of a score with `ahead` of `total` before it, so that ties are never split.
CREATE MACRO quantile_bin(ahead, total) AS
  LEAST($bins, 1 + FLOOR($bins * ahead / NULLIF(total, 0) + $bins * slack()));

-- Thinning cuts the path from (0, 0) to (1, 1) into equal stretches and keeps the first point
-- past each cut, and the last point. It needs no pass over the curve of its own.
CREATE MACRO progress(tpr, fpr) AS (COALESCE(tpr, fpr) + COALESCE(fpr, tpr)) / 2;
CREATE MACRO stretch(tp, fp) AS
  LEAST(
    $max_points - 2,
    FLOOR(($max_points - 1) * progress(ratio(tp, positives), ratio(fp, negatives)) + 1e-9)
  );
CREATE MACRO survives_thinning() AS point = points OR stretch(tp, fp) > stretch(tp - pos, fp - neg);
