-- A key that the labels hold more than once.
SELECT $label_keys, COUNT(*) AS times
FROM label_keys
WHERE ($has_keys) = TRUE
GROUP BY $label_keys
HAVING COUNT(*) > 1
LIMIT 1
