-- Assigns each probability to an equal-width bin that includes its upper edge.
-- It is compared with the nearest edge. CEIL would be wrong, as 0.07 * 100 is just over 7 in floating point.
WITH near_edge AS (
  SELECT *, FLOOR(clip(score, 0, 1) * $bins + 0.5) AS edge FROM cases
)

SELECT
  *,
  as_whole(CASE WHEN edge = 0 OR score > edge / $bins THEN edge + 1 ELSE edge END) AS evalsql_place
FROM near_edge
