-- The sums that the metrics are made from, for each bin and scenario.
WITH ranked_bins AS (
  SELECT
    *,
    -- A bin's rows share one chance, so their order within it does not change the expected AUC.
    SUM(mass) OVER (
      PARTITION BY $keys ORDER BY bin DESC, flagged DESC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) - mass / 2 AS bin_rank
  FROM bin_chances
),

scenario_bins AS (
  -- Scenario 1 has the labels that are known. In 2, each row is positive by its chance.
  -- 3 and 4 are as 2, but for one case of this bin, which turns out negative in 3 and positive in 4.
  SELECT
    *,
    CASE WHEN scenario = 1 THEN seen_pos ELSE mass * chance END AS as_pos,
    CASE WHEN scenario = 1 THEN seen_neg ELSE mass * (1 - chance) END AS as_neg,
    CASE WHEN $has_auc AND scenario = 1 THEN seen_ranks ELSE mass * chance * bin_rank END AS as_ranks,
    CASE WHEN scenario > 2 THEN (scenario - 3 - chance) * case_weight ELSE 0 END AS gained
  FROM ranked_bins
  CROSS JOIN scenarios
),

scenario_totals AS (
  SELECT
    *,
    SUM(as_pos) OVER whole AS all_pos,
    SUM(as_neg) OVER whole AS all_neg,
    SUM(as_ranks) OVER whole AS all_ranks,
    SUM(as_pos * flagged) OVER whole AS all_tp,
    SUM(as_neg * flagged) OVER whole AS all_fp,
    SUM(as_pos * (1 - flagged)) OVER whole AS all_fn,
    SUM(as_neg * (1 - flagged)) OVER whole AS all_tn
  FROM scenario_bins
  WINDOW whole AS (PARTITION BY $keys, scenario)
)

SELECT
  *,
  excess(all_pos, 0 - gained) AS positives,
  excess(all_neg, gained) AS negatives,
  excess(all_tp, 0 - gained * flagged) AS tp,
  excess(all_fp, gained * flagged) AS fp,
  excess(all_fn, 0 - gained * (1 - flagged)) AS fn,
  excess(all_tn, gained * (1 - flagged)) AS tn,
  -- The pairs that are ranked wrongly, from the positives' ranks, after Mann and Whitney.
  all_ranks + gained * bin_rank - (all_pos + gained) * (all_pos + gained) / 2 AS losses
FROM scenario_totals
