-- The periods between a result's first and last that it lacks: how many, and the earliest eight.
WITH calendar AS (
  SELECT UNNEST(GENERATE_SERIES(MIN(period), MAX(period), $step)) AS start
  FROM periods
)

SELECT MIN(SUBSTRING(as_text(start), 1, $width), 8) AS absent, COUNT(*) AS absences
FROM calendar
ANTI JOIN periods ON start = period
-- A period that the clocks skipped is not absent.
WHERE $zone = 'UTC'
  OR is_on_the_clock(start, $zone)
  OR is_on_the_clock(start + $step - INTERVAL 1 MINUTE, $zone)
