-- Assigns each score to a bin with given edges, including the lower edge and excluding the upper.
SELECT *, CASE WHEN score IS NOT NULL THEN bin_number END AS evalsql_place
FROM cases
CROSS JOIN bin_edges
WHERE (score >= first_score AND score < next_score) OR (score IS NULL AND bin_number = 1)
