-- Assigns each score to one of the baseline's quantile bins, numbered from the lowest scores up.
-- Ordinary bins have even numbers. A single score with more baseline weight than a bin gets the next odd number.
SELECT
  *,
  CASE
    WHEN score IS NOT NULL AND base_total > 0 THEN as_whole(
      2 * quantile_bin(base_below, base_total)
      + CASE WHEN $bins * (base_upto - base_below) > nudged_up(base_total, $bins * base_total * tolerance()) THEN 1 ELSE 0 END
    )
  END AS bin
FROM beside_baseline
