-- Each bin's share of its group and of the baseline, where a bin is a range of scores or one category.
WITH flagged_scores AS (
  SELECT
    *,
    CASE
      WHEN $own_cutoffs THEN flagged_pos
      WHEN CASE WHEN $flags_low THEN score <= $threshold ELSE score >= $threshold END THEN pos ELSE 0
    END AS flagged,
    -- For a categorical column the category itself identifies the bin, so the bin number is set to 0.
    CASE WHEN is_category() THEN 0 * bin ELSE bin END AS bin
  FROM baseline_bins
),

bin_sums AS (
  SELECT
    $keys,
    bin,
    SUM(pos) AS mass,
    SUM(flagged) AS bin_flagged,
    SUM(score * pos) AS bin_score,
    MIN(score) AS bin_low,
    MAX(score) AS bin_high,
    SUM(n) AS bin_n,
    SUM(n_excluded) AS bin_missing,
    -- For the Kolmogorov-Smirnov statistic. The widest gap between the two cumulative distributions lies at one of the
    -- group's own scores, or just below it.
    MAX(ratio(own_upto, own_total) - ratio(base_upto, base_total)) AS gap_at,
    MAX(ratio(base_below, base_total) - ratio(own_below, own_total)) AS gap_before
  FROM flagged_scores
  GROUP BY $keys, bin
)

SELECT
  *,
  COALESCE(ratio(mass, SUM(mass) OVER (PARTITION BY $groups)), 0) AS own_share,
  COALESCE(
    ratio(
      SUM(baseline_part(mass)) OVER (PARTITION BY $pooled, $category, bin),
      SUM(baseline_part(mass)) OVER (PARTITION BY $pooled)
    ),
    0
  ) AS base_share
FROM bin_sums
