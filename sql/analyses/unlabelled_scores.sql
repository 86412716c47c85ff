-- Tests whether unlabelled cases differ from the labelled cases of their group in the mean or spread of their scores.
-- It gives a row for each model where they do. Only groups with a large share of unlabelled cases are tested.
WITH cases_to_label AS (
  SELECT
    $keys,
    -- Some engines raise an error if a fourth power is too small or too large to hold.
    CASE WHEN ABS(evalsql_score) < 1e-30 THEN 0 ELSE clip(evalsql_score, -1e30, 1e30) END AS x,
    evalsql_count AS cases,
    CASE WHEN evalsql_label IS NULL THEN evalsql_count ELSE 0 END AS unlabelled
  FROM predictions
  WHERE evalsql_score IS NOT NULL AND evalsql_count > 0
),

score_moments AS (
  SELECT
    $keys,
    SUM(cases) AS all_cases,
    ratio(SUM(cases * x), SUM(cases)) AS mean_1,
    ratio(SUM(cases * x * x), SUM(cases)) AS mean_2,
    ratio(SUM(cases * x * x * x), SUM(cases)) AS mean_3,
    ratio(SUM(cases * x * x * x * x), SUM(cases)) AS mean_4,
    SUM(unlabelled) AS lacking,
    SUM(unlabelled * x) AS lacking_1,
    SUM(unlabelled * x * x) AS lacking_2
  FROM cases_to_label
  GROUP BY $keys
),

-- Each shift is a sum over the unlabelled cases minus its expected value if labels were missing at random. It would
-- then have mean 0 and the variance of a sample drawn without replacement.
group_shifts AS (
  SELECT
    *,
    ratio(lacking * (all_cases - lacking), all_cases - 1) AS draws,
    lacking_1 - lacking * mean_1 AS level_shift,
    excess(mean_2, mean_1 * mean_1) AS level_variance,
    lacking_2 - lacking * mean_2 - 2 * mean_1 * (lacking_1 - lacking * mean_1) AS spread_shift,
    excess(
      mean_4 + 8 * mean_1 * mean_1 * mean_2,
      4 * mean_1 * mean_3 + mean_2 * mean_2 + 4 * POWER(mean_1, 4)
    ) AS spread_variance
  FROM score_moments
  WHERE lacking > $many * all_cases AND lacking < all_cases
),

pooled_shifts AS (
  SELECT
    $keys,
    SUM(lacking) OVER same_model AS evalsql_unlabelled,
    ratio(SUM(lacking_1) OVER same_model, SUM(lacking) OVER same_model) AS evalsql_unlabelled_mean,
    ratio(SUM(all_cases * mean_1 - lacking_1) OVER same_model, SUM(all_cases - lacking) OVER same_model)
      AS evalsql_labelled_mean,
    ratio(SUM(level_shift) OVER same_model, SQRT(SUM(draws * level_variance) OVER same_model)) AS level_z,
    ratio(
      SUM(CASE WHEN spread_variance > 0 THEN spread_shift END) OVER same_model,
      SQRT(SUM(draws * spread_variance) OVER same_model)
    ) AS spread_z,
    ROW_NUMBER() OVER (PARTITION BY $model_key ORDER BY lacking DESC) AS group_number
  FROM group_shifts
  WINDOW same_model AS (PARTITION BY $model_key)
)

-- A z beyond 3.3 in either direction has a p-value of about 0.001.
SELECT *
FROM pooled_shifts
WHERE group_number = 1 AND evalsql_unlabelled >= $fewest AND (ABS(level_z) > 3.3 OR ABS(spread_z) > 3.3)
