-- The precision at each score, weighted by the rise in recall there: steps, not trapezoids.
SELECT
  SUM(rise * precision_of(pos_reached, neg_reached)) AS precisions,
  ratio(precisions, positives) AS average_precision
FROM decisions
