-- The cells of the confusion matrix that are not empty.
SELECT $keys, actual AS actual_class, predicted AS predicted_class, SUM(case_weight * row_count) AS n
FROM judged_classes
WHERE case_weight * row_count > 0
GROUP BY $keys, actual, predicted
