-- The periods between a result's first and last that it lacks: how many, and the earliest eight.
WITH calendar AS (
  SELECT CAST(UNNEST(GENERATE_SERIES(MIN(period), MAX(period), $step)) AS DATE) AS start
  FROM periods
)

SELECT MIN(as_text(start), 8) AS absent, COUNT(*) AS absences
FROM calendar
ANTI JOIN periods ON start = period
