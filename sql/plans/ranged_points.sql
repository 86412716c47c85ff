-- Groups the scores into narrow bins, each represented in the regression by its first row, at the bin's mean logit.
-- Only these leading rows are gathered in one partition for Newton's method. A bin is at most 1/1024 of a logit wide
-- and holds at most 1/4096 of its group's rows, so a small group is fitted row by row. The estimates are accurate to
-- about 1e-7, and sql/metrics/calibration_line.sql refines them with a last step over all rows.
--
-- Replaces: fit_points
-- Valid when: distributed
-- Faster when: always
-- Spread: fit_bins by fit_range
WITH fit_ranges AS (
  SELECT
    *,
    pos AS own_pos,
    neg AS own_neg,
    CASE WHEN score IS NULL THEN 0e0 ELSE logit(score) END AS own_logit,
    range_of(score) AS fit_range
  FROM segments
),

fit_bins AS (
  SELECT
    *,
    as_whole(FLOOR(4096e0 * (ROW_NUMBER() OVER upwards - 1) / COUNT(*) OVER (PARTITION BY $keys))) AS fit_bin,
    -- The range's lowest logit. Averaging offsets from it avoids rounding error when all logits are equal.
    MIN(own_logit) OVER (PARTITION BY $keys, fit_range) AS range_logit
  FROM fit_ranges
  WINDOW upwards AS (PARTITION BY $keys, fit_range ORDER BY score)
)

SELECT
  *,
  SUM(own_pos) OVER same_bin AS pos,
  SUM(own_neg) OVER same_bin AS neg,
  range_logit + COALESCE(
    ratio(
      SUM((own_pos + own_neg) * (own_logit - range_logit)) OVER same_bin, SUM(own_pos + own_neg) OVER same_bin
    ),
    0
  ) AS bin_logit,
  -- The summed distance of the bin's positives from its mean logit, which corrects the slope's gradient for binning.
  COALESCE(
    ratio(
      SUM(own_pos * (own_logit - range_logit)) OVER same_bin * SUM(own_neg) OVER same_bin
      - SUM(own_neg * (own_logit - range_logit)) OVER same_bin * SUM(own_pos) OVER same_bin,
      SUM(own_pos + own_neg) OVER same_bin
    ),
    0
  ) AS tilt,
  CASE WHEN ROW_NUMBER() OVER (same_bin ORDER BY score) > 1 THEN fit_range END AS range_unless_lead
FROM fit_bins
WINDOW same_bin AS (PARTITION BY $keys, fit_range, fit_bin)
