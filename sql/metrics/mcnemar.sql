-- Two models' accuracies, and McNemar's test of the cases on which they differ.
SELECT
  SUM(right_a) AS hits_a,
  SUM(right_b) AS hits_b,
  SUM(CASE WHEN right_a > right_b THEN right_a ELSE 0 END) AS only_a,
  SUM(CASE WHEN right_b > right_a THEN right_b ELSE 0 END) AS only_b,
  SUM(right_a - right_b) AS gain,
  ratio(hits_a, positives + negatives) AS accuracy_a,
  ratio(hits_b, positives + negatives) AS accuracy_b,
  ratio(gain, positives + negatives) AS accuracy_diff,
  CASE WHEN $by_cluster THEN gain_gain ELSE only_a + only_b END AS gain_squares,
  ratio(gain, SQRT(gain_squares)) AS mcnemar_z
FROM decisions
