-- How many labels there are, and how many of them have no prediction.
WITH matched AS (
  SELECT 1 AS is_matched FROM source_keys INNER JOIN label_keys ON $same_keys GROUP BY $label_keys
),

both_counts AS (
  SELECT 1 AS labels, 1 AS unmatched FROM label_keys
  UNION ALL
  SELECT 0 AS labels, 0 - is_matched AS unmatched FROM matched
)

SELECT as_whole(SUM(labels)) AS all_labels, as_whole(SUM(unmatched)) AS all_unmatched FROM both_counts
