-- Whether each group has a fault.
SELECT
  *,
  n + n_excluded AS all_rows,
  CASE
    WHEN is_faulty(
      MIN(least_mark) OVER same, MAX(greatest_mark) OVER same,
      SUM(positives) OVER same, SUM(negatives) OVER same
    ) THEN 1
    ELSE 0
  END AS faulty
FROM sums
WINDOW same AS (PARTITION BY $blanked)
