-- Each group's metrics as its scores lead one to expect them, beside the baseline's and the observed.
WITH scenario_values AS (
  SELECT
    *,
    $listed_value AS scenario_value,
    -- Ranks differ within a bin, so the AUC's move does too. This is its deviation, were they evenly spread.
    -- A bin with an odd number has only one score.
    CASE
      WHEN is_ranked = 1 AND bin = 2 * FLOOR(as_double(bin) / 2)
      THEN (1 - least_value) * ratio(mass / SQRT(12e0), positives * negatives)
      ELSE 0
    END AS unevenness,
    -- The variance of one label, estimated without bias. A single case says nothing about it. A bin with
    -- one class is not certain: it gets that of two exceptions on its side of the threshold.
    CASE
      WHEN known_cases < 1.5 THEN 0.25
      WHEN chance > 0 AND chance < 1 THEN chance * (1 - chance) * ratio(known_cases, known_cases - 1)
      ELSE ratio(2 * (as_double(known_on_this_side) + 2), POWER(known_on_this_side + 4, 2))
    END AS one_label_variance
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
    MAX(CASE WHEN scenario = 2 THEN auc END) AS likely_auc,
    MAX(CASE WHEN scenario = 2 THEN prevalence END) AS likely_prevalence,
    MAX(CASE WHEN scenario = 2 THEN unevenness END) AS move_deviation,
    -- How far the metric moves for each unit of weight whose label flips.
    ratio(
      MAX(CASE WHEN scenario = 4 THEN scenario_value END) - MAX(CASE WHEN scenario = 3 THEN scenario_value END),
      MAX(case_weight)
    ) AS move,
    MAX(one_label_variance) AS label_variance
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
    excluded_share(SUM(own_n), SUM(own_rows - own_n)) AS left_out_share,
    excluded_share(SUM(own_labelled), SUM(own_rows - own_labelled)) AS unlabelled_share,
    MAX(seen_value) AS side_observed,
    MAX(likely_value) AS side_expected,
    MAX(likely_prevalence) AS side_prevalence,
    SUM(own_n) * (MAX(likely_auc) - $clearly_under_chance) AS side_margin,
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
    -- Bins hide the order within them, which the AUC counts. The baseline shows what that is worth.
    COALESCE(MAX(of_baseline(side_observed - side_expected)) OVER same, 0) AS hidden_by_bins,
    MAX(of_baseline(side_prevalence)) OVER same AS evalsql_baseline_prevalence,
    MAX(of_baseline(side_margin)) OVER same AS baseline_margin,
    COALESCE(MAX(of_baseline(left_out_share)) OVER same, 0) AS evalsql_baseline_excluded
  FROM side_estimates
  WINDOW same AS (PARTITION BY $pooled, metric_number)
)

SELECT
  *,
  metric_number AS evalsql_place,
  COALESCE(of_others(side_n), 0) AS n,
  COALESCE(of_others(side_labelled), 0) AS n_labelled,
  clip(expected - reach + LEAST(hidden_by_bins, 0), least_value, 1) AS expected_low,
  clip(expected + reach + GREATEST(hidden_by_bins, 0), least_value, 1) AS expected_high,
  of_others(side_observed) AS observed,
  GREATEST(COALESCE(left_out_share, 0), evalsql_baseline_excluded) AS worst_excluded,
  GREATEST(COALESCE(unlabelled_share, 0), evalsql_baseline_excluded) AS worst_unlabelled
FROM estimates_beside
-- One row a group: that of its other rows or, if it has only baseline rows and so has vanished, theirs.
WHERE evalsql_side = evalsql_vanished
