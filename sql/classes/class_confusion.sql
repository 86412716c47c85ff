-- The cells of the confusion matrix that are not empty.
SELECT $keys, actual, predicted, SUM(case_weight * row_count) AS n
FROM judged_classes
WHERE case_weight * row_count > 0
GROUP BY $keys, actual, predicted
