-- Each group's most confident wrong predictions.
WITH wrong_rows AS (
  -- The misclassified rows. Where the statement checks its own input, a group with no usable case keeps one blank row,
  -- so that it does not look like a group with no mistakes.
  SELECT
    $keys, row_actual, row_predicted, row_score, sureness,
    CASE WHEN $guarded AND has_cases = 0 THEN 0 ELSE kind END AS evalsql_kind,
    -- One of 256 shards. Each is ranked in parallel, and only its worst rows enter the group's final ranking.
    (shard_of(sureness) + $shown_shard) % 256 AS heat
  FROM judged_rows
  WHERE ($guarded AND has_cases = 0) OR kind IS NOT NULL
),

ranked_rows AS (
  SELECT
    *,
    CASE
      WHEN $spreads THEN RANK() OVER (PARTITION BY $groups, evalsql_kind, heat ORDER BY sureness DESC)
      ELSE RANK() OVER (PARTITION BY $groups, evalsql_kind ORDER BY sureness DESC)
    END AS sureness_rank
  FROM wrong_rows
),

-- Keep the worst rows, and prepare to break their ties by numeric and byte order, on which all engines agree.
worst_rows AS (
  SELECT *, $tie_texts FROM ranked_rows WHERE sureness_rank <= $limit
),

sortable_rows AS (
  SELECT *, $tie_numbers FROM worst_rows
),

heats_of_rows AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY $groups, evalsql_kind, heat ORDER BY $tie_order) AS place_in_heat
  FROM sortable_rows
),

placed_rows AS (
  SELECT
    *,
    ROW_NUMBER() OVER (PARTITION BY $groups, evalsql_kind ORDER BY $tie_order) AS evalsql_place
  FROM heats_of_rows
  WHERE NOT $spreads OR place_in_heat <= $limit
)

SELECT
  $keys,
  evalsql_kind,
  evalsql_place,
  CASE WHEN NOT $guarded OR evalsql_kind > 0 THEN row_actual END AS actual,
  CASE WHEN NOT $guarded OR evalsql_kind > 0 THEN row_predicted END AS predicted,
  CASE WHEN NOT $guarded OR evalsql_kind > 0 THEN row_score END AS score
FROM placed_rows
WHERE evalsql_place <= CASE WHEN $guarded AND evalsql_kind = 0 THEN 1 ELSE $limit END
