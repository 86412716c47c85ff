-- Names that differ only in letter case, all spelled as one of the labels is.
WITH sides AS (
  SELECT 1 AS side UNION ALL SELECT 2 AS side
),

spellings AS (
  SELECT *, CASE WHEN side = 1 THEN actual ELSE said END AS spelling FROM class_names CROSS JOIN sides
),

respelled AS (
  SELECT
    *,
    COALESCE(
      MIN(CASE WHEN side = 1 THEN spelling END) OVER same_word, MIN(spelling) OVER same_word
    ) AS chosen
  FROM spellings
  WINDOW same_word AS (PARTITION BY $word_of_spelling)
)

SELECT
  $groups,
  MIN(CASE WHEN side = 1 THEN chosen END) AS actual,
  MIN(CASE WHEN side = 2 THEN chosen END) AS said,
  $apart,
  MIN(row_weight) AS row_weight,
  MIN(row_count) AS row_count,
  MIN(fault) AS fault
FROM respelled
GROUP BY $groups, $apart
