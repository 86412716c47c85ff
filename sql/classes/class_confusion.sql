-- The cells of the confusion matrix that are not empty.
WITH all_cells AS (
  SELECT
    $keys,
    actual,
    predicted,
    SUM(case_weight * row_count) AS n,
    SUM(CASE WHEN case_weight IS NULL THEN 0 ELSE row_count END) AS kept_rows,
    SUM(
      CASE WHEN $stratified AND row_weight IS NOT NULL THEN 0 WHEN case_weight IS NULL THEN row_count ELSE 0 END
    ) AS excluded_rows
  FROM class_cases
  GROUP BY $keys, actual, predicted
),

cells_in_groups AS (
  SELECT
    *,
    SUM(n) OVER same AS group_mass,
    excluded_share(cases_covered(SUM(kept_rows) OVER same, SUM(n) OVER same), SUM(excluded_rows) OVER same)
      AS excluded_rate
  FROM all_cells
  WINDOW same AS (PARTITION BY $keys)
)

SELECT $keys, actual AS actual_class, predicted AS predicted_class, n, excluded_rate
FROM cells_in_groups
WHERE n > 0 OR is_kept_empty(group_mass)
