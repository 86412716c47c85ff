-- The mean score, and the positives over the number that the scores expect.
SELECT
  SUM(score * (pos + neg)) AS score_sum,
  MIN(score) AS least_score,
  MAX(score) AS greatest_score,
  -- Both infinities together have no mean.
  CASE
    WHEN is_bounded(least_score) OR is_bounded(greatest_score) OR least_score = greatest_score
    THEN shown_threshold(ratio(score_sum, positives + negatives))
  END AS mean_score,
  CASE WHEN probability_mass > 0 THEN ratio(positives, score_sum) END AS oe_ratio
FROM decisions
