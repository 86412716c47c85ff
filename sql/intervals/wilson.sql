-- Wilson's score interval at the metric's effective sample size, rescaled to the metric's range.
--
-- For each metric of the kind: share, bounded
SELECT
  on_unit_scale(least_with_one_more()) AS metric_least,
  on_unit_scale(greatest_with_one_more()) AS metric_greatest,
  size_after_move(on_unit_scale(metric), metric_least, metric_size) AS metric_least_after,
  size_after_move(on_unit_scale(metric), metric_greatest, metric_size) AS metric_greatest_after,
  on_own_scale(
    CASE
      WHEN $weighted AND metric_least < on_unit_scale(metric) THEN LEAST(
        wilson_low(on_unit_scale(metric), metric_size, critical),
        wilson_low(metric_least, metric_least_after, critical)
      )
      ELSE wilson_low(on_unit_scale(metric), metric_size, critical)
    END
  ) AS metric_low,
  on_own_scale(
    CASE
      WHEN $weighted AND metric_greatest > on_unit_scale(metric) THEN GREATEST(
        wilson_high(on_unit_scale(metric), metric_size, critical),
        wilson_high(metric_greatest, metric_greatest_after, critical)
      )
      ELSE wilson_high(on_unit_scale(metric), metric_size, critical)
    END
  ) AS metric_high
FROM cluster_sums
