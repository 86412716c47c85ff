-- A join key that occurs more than once in the table of labels.
SELECT $label_keys, COUNT(*) AS times
FROM label_keys
WHERE ($has_keys) = TRUE
GROUP BY $label_keys
HAVING COUNT(*) > 1
LIMIT 1
