-- How many labels there are, how many match no prediction, and the most predictions that match one label.
WITH matched AS (
  SELECT COUNT(*) AS times FROM source_keys INNER JOIN label_keys ON $same_keys GROUP BY $label_keys
),

both_counts AS (
  SELECT 1 AS labels, 1 AS unmatched, 0 AS uses FROM label_keys
  UNION ALL
  SELECT 0 AS labels, -1 AS unmatched, times AS uses FROM matched
)

SELECT
  as_whole(SUM(labels)) AS all_labels,
  as_whole(SUM(unmatched)) AS all_unmatched,
  as_whole(MAX(uses)) AS most_uses
FROM both_counts
