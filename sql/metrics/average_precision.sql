-- Average precision: the precision at each score, weighted by the gain in recall there, with no interpolation.
SELECT
  SUM(rise * precision_of(pos_reached, neg_reached)) AS precisions,
  ratio(precisions, positives) AS average_precision
FROM decisions
