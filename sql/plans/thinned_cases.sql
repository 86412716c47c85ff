-- The rows that add to no curve, merged into one a shard. The others stay apart.
-- They all have a NULL score, so a later window would give them to one task. Where the labels are a sample,
-- or still awaited, they are most of the rows.
--
-- Replaces: cases
-- Valid when: distributed
-- Faster when: by_cluster
WITH cases_in_shards AS (
  SELECT
    *,
    ROW_NUMBER() OVER (same_shard ORDER BY row_shard) AS place_in_shard,
    CASE WHEN score IS NULL THEN SUM(n) OVER same_shard ELSE n END AS n,
    CASE WHEN score IS NULL THEN SUM(n_excluded) OVER same_shard ELSE n_excluded END AS n_excluded,
    MIN(guard_low) OVER same_shard AS guard_low,
    MAX(guard_high) OVER same_shard AS guard_high
  FROM cases
  WINDOW same_shard AS (PARTITION BY $keys, $strata, row_shard, score IS NULL)
)

SELECT * FROM cases_in_shards WHERE score IS NOT NULL OR place_in_shard = 1
