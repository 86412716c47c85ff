-- The difference between each case's DeLong placements under the two models, which gives the paired variance.
SELECT
  *,
  CASE
    WHEN $weighted AND ABS(below_a - below_b) <= tolerance() * below_a THEN 0 ELSE below_a - below_b
  END AS placement
FROM placements
