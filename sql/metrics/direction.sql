-- Whether a model looks backwards: the margins of its groups' AUCs then add up to less than 0.
SELECT
  SUM(pos * safe_to_square(score)) AS pos_scores,
  SUM(neg * safe_to_square(score)) AS neg_scores,
  SUM((pos + neg) * safe_to_square(score) * safe_to_square(score)) AS squared_scores,
  ratio(pos_scores + neg_scores, positives + negatives) AS score_centre,
  -- Where nothing is sorted, the classes' means stand in for their ranks. Normal scores that lie
  -- a little apart have an AUC of one half, plus 0.282 for each standard deviation between them.
  0.5 + 0.282 * ratio(
    ratio(pos_scores, positives) - ratio(neg_scores, negatives),
    SQRT(excess(ratio(squared_scores, positives + negatives), score_centre * score_centre))
  ) AS rough_auc,
  n * (CASE WHEN $has_auc THEN auc ELSE clip(rough_auc, 0, 1) END - $clearly_under_chance)
    AS evalsql_auc_margin
FROM decisions
