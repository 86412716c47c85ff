-- Each probability in one of some equal-width bins, closed on the right.
-- It is compared with the nearest edge, because 0.07 * 100 rounds to more than 7.
WITH near_edge AS (
  SELECT *, FLOOR(clip(score, 0, 1) * $bins + 0.5) AS edge FROM cases
)

SELECT
  *,
  as_whole(CASE WHEN edge = 0 OR score > edge / $bins THEN edge + 1 ELSE edge END) AS evalsql_place
FROM near_edge
