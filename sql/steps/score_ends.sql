-- Each model's lowest and highest finite score.
-- When evalsql runs the statement itself, it takes these from its input checks instead.
SELECT
  evalsql_number AS range_number,
  MIN(CASE WHEN is_bounded(evalsql_score) THEN evalsql_score END) AS lowest,
  MAX(CASE WHEN is_bounded(evalsql_score) THEN evalsql_score END) AS highest
FROM predictions
GROUP BY evalsql_number
