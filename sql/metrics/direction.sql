-- Detects a model whose scores seem reversed: evalsql_auc_margin, summed over its groups, is then below 0.
SELECT
  SUM(pos * safe_to_square(score)) AS pos_scores,
  SUM(neg * safe_to_square(score)) AS neg_scores,
  SUM((pos + neg) * safe_to_square(score) * safe_to_square(score)) AS squared_scores,
  ratio(pos_scores + neg_scores, positives + negatives) AS score_centre,
  -- An approximate AUC that needs no sort. For normal scores with close class means, the AUC is 0.5 plus 0.282, which
  -- is 1 / (2 sqrt(pi)), for each standard deviation between the means.
  0.5 + 0.282 * ratio(
    ratio(pos_scores, positives) - ratio(neg_scores, negatives),
    SQRT(excess(ratio(squared_scores, positives + negatives), score_centre * score_centre))
  ) AS rough_auc,
  n * (CASE WHEN $has_auc THEN auc ELSE clip(rough_auc, 0, 1) END - $clearly_under_chance)
    AS evalsql_auc_margin
FROM decisions
