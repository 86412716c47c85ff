-- The standard error of a difference of accuracies, and the statistic that gives its p-value.
-- If the models disagree on fewer than ten cases, or one model is always right and the other always wrong, one
-- disagreement is added in each direction (Bonett and Price). The `steadied_` columns include that adjustment.
SELECT
  SUM(CASE WHEN right_a <> right_b THEN row_cases ELSE 0 END) AS disagreements,
  CASE
    WHEN accuracy_diff IS NULL THEN NULL
    -- In a stratified sample, count disagreements in units of the largest sampling weight.
    WHEN $stratified AND gain_squares < 9.5 * greatest_weight * greatest_weight THEN greatest_weight
    WHEN CASE WHEN $by_cluster THEN disagreements ELSE only_a + only_b END < 10 OR ABS(accuracy_diff) = 1
    THEN CASE WHEN $by_cluster THEN ratio(positives + negatives, pos_cases + neg_cases) ELSE 1 END
    ELSE 0
  END AS added_weight,
  ratio(gain, positives + negatives + 2 * added_weight) AS steadied_diff,
  ratio(gain, SQRT(gain_squares + 2 * added_weight * added_weight)) AS steadied_z,
  gain_squares + 2 * added_weight * added_weight + steadied_diff * steadied_diff * (
    CASE WHEN $by_cluster THEN pos_pos + 2 * pos_neg + neg_neg ELSE positives + negatives END
    + 2 * added_weight * added_weight
  ) AS steadied_squares,
  ratio(
    SQRT(excess(steadied_squares, 2 * steadied_diff * CASE WHEN $by_cluster THEN gain_mass ELSE gain END)),
    positives + negatives + 2 * added_weight
  ) AS steadied_se
FROM clustered
