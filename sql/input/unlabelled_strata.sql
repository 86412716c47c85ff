-- The largest strata with no labelled case, with the total numbers of strata and cases.
-- If every stratum has labels, one row is still returned to carry the totals.
WITH each_stratum AS (
  SELECT $keys, $strata, MAX(stratum_cases) AS cases, MAX(stratum_labelled) AS labelled
  FROM sized_rows
  GROUP BY $keys, $strata
),

ranked_strata AS (
  SELECT
    *,
    ROW_NUMBER() OVER (ORDER BY labelled, cases DESC, $stratum_order) AS evalsql_place,
    COUNT(*) OVER () AS evalsql_strata,
    SUM(cases) OVER () AS evalsql_cases,
    COUNT(CASE WHEN lacks_labels(cases, labelled) THEN 1 END) OVER () AS evalsql_unlabelled
  FROM each_stratum
  WHERE cases > 0
)

SELECT * FROM ranked_strata WHERE evalsql_place = 1 OR (labelled = 0 AND evalsql_place <= $most_named)
