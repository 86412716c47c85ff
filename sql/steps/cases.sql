-- Each row's score, with its weight in pos if it is a positive or in neg if it is a negative.
-- A row that is left out, or has zero weight, gets a NULL score and adds to no curve.
WITH weighed AS (
  SELECT
    *,
    CASE
      -- Drop an invalid weight now, before it can overflow a sum. Its group's results will be NULL anyway.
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
  -- The positive weight, and next the negative weight, that is flagged at the row's own threshold.
  CASE WHEN mass > 0 AND evalsql_label = 1 AND meets_own(evalsql_score, evalsql_cutoff) THEN mass ELSE 0 END
    AS flagged_pos,
  CASE WHEN mass > 0 AND evalsql_label = 0 AND meets_own(evalsql_score, evalsql_cutoff) THEN mass ELSE 0 END
    AS flagged_neg,
  CASE WHEN mass > 0 AND meets_own(evalsql_rival, evalsql_rival_cutoff) THEN 1 ELSE 0 END AS rival_flagged,
  -- A group reports a threshold only if all its rows share one, that is, if MIN(cutoff_low) = MAX(cutoff_high). A NULL
  -- threshold gives 0 and 1, so that the two differ.
  CASE WHEN mass > 0 THEN COALESCE(evalsql_cutoff, 0) END AS cutoff_low,
  CASE WHEN mass > 0 THEN COALESCE(evalsql_cutoff, 1) END AS cutoff_high,
  CASE WHEN mass IS NULL THEN 0 ELSE evalsql_count END AS n,
  CASE
    -- In a stratified sample an unlabelled row is not excluded: its stratum's labelled rows represent it.
    WHEN $stratified AND evalsql_weight IS NOT NULL THEN 0
    WHEN mass IS NULL THEN COALESCE(evalsql_count, 1)
    ELSE 0
  END AS n_excluded
FROM weighed
