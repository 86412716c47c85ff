-- Each group's metrics as its scores lead one to expect them, beside the baseline's and the observed.
WITH scenario_values AS (
  SELECT
    *,
    $listed_value AS scenario_value,
    -- Ranks differ within a bin, so the AUC's move does too. This is its deviation, were they evenly spread.
    CASE
      WHEN is_ranked = 1 AND is_one_score = 0 THEN (1 - least_value) * ratio(mass / SQRT(12e0), positives * negatives)
      ELSE 0
    END AS unevenness
  FROM measures
  CROSS JOIN listed_metrics
),

flips AS (
  SELECT
    $keys, metric_number, metric, least_value, source_bin,
    MAX(bin_n) AS own_n,
    MAX(bin_labelled) AS own_labelled,
    MAX(bin_rows) AS own_rows,
    MAX(mass) AS own_mass,
    MAX(squares) AS own_squares,
    MAX(known_cases) AS source_cases,
    MAX(CASE WHEN scenario = 1 THEN scenario_value END) AS seen_value,
    MAX(CASE WHEN scenario = 2 THEN scenario_value END) AS likely_value,
    MAX(CASE WHEN scenario = 2 THEN unevenness END) AS move_deviation,
    -- How far the metric moves for each unit of weight whose label flips.
    ratio(
      MAX(CASE WHEN scenario = 4 THEN scenario_value END) - MAX(CASE WHEN scenario = 3 THEN scenario_value END),
      MAX(case_weight)
    ) AS move,
    -- A bin with one class is not certain. It gets the variance of one exception in the whole baseline.
    MAX(
      CASE
        WHEN chance > 0 AND chance < 1 THEN chance * (1 - chance)
        ELSE ratio(as_double(baseline_labels), POWER(baseline_labels + 1, 2))
      END
    ) AS label_variance
  FROM scenario_values
  GROUP BY $keys, metric_number, metric, least_value, source_bin, bin, flagged
),

bin_variances AS (
  SELECT
    *,
    -- Each label is a matter of chance. So is the bin's share of positives, which moves all its rows at once.
    label_variance * (
      own_squares * (move * move + move_deviation * move_deviation)
      + ratio(own_mass * move * SUM(own_mass * move) OVER (PARTITION BY $keys, metric_number, source_bin), source_cases)
    ) AS added_variance
  FROM flips
),

side_estimates AS (
  SELECT
    $keys, metric_number, metric, least_value,
    SUM(own_n) AS side_n,
    SUM(own_labelled) AS side_labelled,
    excluded_share(SUM(own_n), SUM(own_rows - own_n)) AS unscored_share,
    excluded_share(SUM(own_labelled), SUM(own_rows - own_labelled)) AS unlabelled_share,
    MAX(seen_value) AS side_observed,
    MAX(likely_value) AS side_expected,
    -- There is no interval if one label can leave the metric undefined.
    CASE
      WHEN any_row(own_mass > 0 AND added_variance IS NULL) = 0 THEN $z * SQRT(ABS(SUM(added_variance)))
    END AS reach
  FROM bin_variances
  GROUP BY $keys, metric_number, metric, least_value
),

estimates_beside AS (
  SELECT
    *,
    of_others(side_expected) AS expected,
    MIN(evalsql_side) OVER same AS evalsql_vanished,
    MAX(of_baseline(side_observed)) OVER same AS baseline_value,
    COALESCE(MAX(of_baseline(side_labelled)) OVER same, 0) AS evalsql_baseline_labels,
    COALESCE(MAX(of_baseline(unlabelled_share)) OVER same, 0) AS evalsql_baseline_excluded
  FROM side_estimates
  WINDOW same AS (PARTITION BY $pooled, metric_number)
)

SELECT
  *,
  metric_number AS evalsql_place,
  COALESCE(of_others(side_n), 0) AS n,
  COALESCE(of_others(side_labelled), 0) AS n_labelled,
  clip(expected - reach, least_value, 1) AS expected_low,
  clip(expected + reach, least_value, 1) AS expected_high,
  of_others(side_observed) AS observed,
  GREATEST(COALESCE(unscored_share, 0), evalsql_baseline_excluded) AS worst_excluded,
  GREATEST(COALESCE(unlabelled_share, 0), evalsql_baseline_excluded) AS worst_unlabelled
FROM estimates_beside
-- One row a group: that of its other rows or, if it has only baseline rows and so has vanished, theirs.
WHERE evalsql_side = evalsql_vanished
