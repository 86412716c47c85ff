-- How far each case's placement moves between two models, so that no pair of rows is ever formed.
SELECT
  *,
  CASE
    WHEN $weighted AND ABS(below_a - below_b) <= tolerance() * below_a THEN 0 ELSE below_a - below_b
  END AS placement
FROM placements
