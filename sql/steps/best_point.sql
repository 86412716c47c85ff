-- The point of each curve that the rule prefers.
-- Merit lies in [-1, 1], and is NULL where a point does not qualify. Equal candidates go to the
-- strictest, so with none the origin wins.
WITH candidates AS (
  SELECT
    *,
    CASE
      WHEN $by_max_fpr
      THEN CASE WHEN fpr_of(fp, tn) <= nudged_up($bound, tolerance()) THEN recall_of(tp, fn) END
      WHEN $by_min_precision
      THEN CASE WHEN precision_of(tp, fp) >= nudged_down($bound, tolerance()) THEN recall_of(tp, fn) END
      WHEN $by_budget
      THEN CASE WHEN tp + fp <= nudged_up($bound, $bound * tolerance()) THEN recall_of(tp, fn) END
      WHEN $by_min_recall THEN CASE WHEN recall_of(tp, fn) >= nudged_down($bound, tolerance()) THEN 1 END
      WHEN $by_f1 THEN f1_of(tp, fp, fn)
      WHEN $by_youden THEN youden_of(tp, fp, fn, tn)
      -- Flagging nobody has no MCC, but it beats a negative one.
      WHEN $by_mcc THEN COALESCE(mcc_of(tp, fp, fn, tn), 0)
      WHEN $by_cost THEN 0 - ratio(cost_of(fp, fn), cost_of(fp + tn, tp + fn))
    END AS merit
  FROM curve
),

-- Only the best point of each heat goes on to the one task that ranks a group's.
heats AS (
  SELECT
    *,
    ROW_NUMBER() OVER (PARTITION BY $keys, shard_of(place) ORDER BY rounded_merit(merit) DESC, place) AS place_in_heat
  FROM candidates
),

preferred AS (
  SELECT
    *,
    -- Twelve decimals, so that rounding does not decide between equal candidates.
    -- A point that does not qualify gets -2, which is below any merit.
    ROW_NUMBER() OVER (PARTITION BY $keys ORDER BY rounded_merit(merit) DESC, place) AS preference
  FROM heats
  WHERE NOT $spreads OR place_in_heat = 1
)

SELECT * FROM preferred WHERE preference = 1
