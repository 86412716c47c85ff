-- The mean score, and the ratio of observed positives to the number expected from the scores.
SELECT
  SUM(score * (pos + neg)) AS score_sum,
  MIN(score) AS least_score,
  MAX(score) AS greatest_score,
  shown_threshold(mean_of(score_sum, positives + negatives, least_score, greatest_score))
    AS mean_score,
  CASE WHEN probability_mass > 0 THEN ratio(positives, score_sum) END AS oe_ratio
FROM decisions
