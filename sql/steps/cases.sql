-- Each row as a score with the weight that it adds to either class.
-- A row that is left out, or weighs nothing, has a NULL score and adds to no curve.
WITH weighed AS (
  SELECT
    *,
    CASE
      -- Its group will be blanked, and it could overflow a sum before that.
      WHEN $carries_guard AND $given_weights AND is_bad_weight(evalsql_weight) THEN NULL
      WHEN evalsql_label IS NOT NULL AND evalsql_score IS NOT NULL
      THEN CASE
        WHEN $multiplies THEN evalsql_weight * evalsql_count
        WHEN $weighted THEN evalsql_weight
        ELSE evalsql_count
      END
    END AS mass
  FROM predictions
)

SELECT
  $keys,
  CASE WHEN mass > 0 THEN evalsql_score END AS score,
  CASE WHEN mass > 0 THEN evalsql_rival END AS rival,
  CASE WHEN mass > 0 THEN evalsql_cluster END AS cluster_key,
  $stratum,
  shard_of(evalsql_score) AS row_shard,
  guard_low, guard_high,
  CASE WHEN mass > 0 AND evalsql_label = 1 THEN mass ELSE 0 END AS pos,
  CASE WHEN mass > 0 AND evalsql_label = 0 THEN mass ELSE 0 END AS neg,
  -- The part of each that its own threshold flags.
  CASE WHEN mass > 0 AND evalsql_label = 1 AND meets_own(evalsql_score, evalsql_cutoff) THEN mass ELSE 0 END
    AS flagged_pos,
  CASE WHEN mass > 0 AND evalsql_label = 0 AND meets_own(evalsql_score, evalsql_cutoff) THEN mass ELSE 0 END
    AS flagged_neg,
  CASE WHEN mass > 0 AND meets_own(evalsql_rival, evalsql_rival_cutoff) THEN 1 ELSE 0 END AS rival_flagged,
  -- A group shows a threshold if its least cutoff_low is its greatest cutoff_high. A NULL sets them apart.
  CASE WHEN mass > 0 THEN COALESCE(evalsql_cutoff, 0) END AS cutoff_low,
  CASE WHEN mass > 0 THEN COALESCE(evalsql_cutoff, 1) END AS cutoff_high,
  CASE WHEN mass IS NULL THEN 0 ELSE evalsql_count END AS n,
  CASE
    -- A row that has a weight but no label is not left out: the labelled ones stand for it.
    WHEN $stratified AND evalsql_weight IS NOT NULL THEN 0
    WHEN mass IS NULL THEN COALESCE(evalsql_count, 1)
    ELSE 0
  END AS n_excluded
FROM weighed
