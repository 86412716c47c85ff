-- Each model's lowest score and range of scores, both halved so that the range cannot overflow.
SELECT
  range_number,
  COALESCE(lowest * 0.5, 0) AS half_lowest,
  COALESCE(NULLIF(highest * 0.5 - lowest * 0.5, 0), 1) AS half_range
FROM score_ends
