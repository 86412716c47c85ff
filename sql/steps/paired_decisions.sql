-- The weight that each of two models gets right.
SELECT
  *,
  CASE WHEN score >= $cutoff_a THEN pos ELSE neg END AS right_a,
  CASE WHEN rival >= $cutoff_b THEN pos ELSE neg END AS right_b
FROM cases
