-- The periods missing between a result's first and last period: their number, and the earliest eight.
WITH calendar AS (
  SELECT UNNEST(GENERATE_SERIES(MIN(period), MAX(period), $step)) AS start
  FROM periods
)

SELECT MIN(SUBSTRING(as_text(start), 1, $width), 8) AS absent, COUNT(*) AS absences
FROM calendar
ANTI JOIN periods ON start = period
-- A period that was skipped when the clocks went forward does not count as missing.
WHERE $zone = 'UTC'
  OR is_on_the_clock(start, $zone)
  OR is_on_the_clock(start + $step - INTERVAL 1 MINUTE, $zone)
