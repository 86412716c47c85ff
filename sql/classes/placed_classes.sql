-- The metrics of each slot, with its kind and its class's place: see class_slots.sql.
SELECT
  *,
  $kind_of_slot AS slot_kind,
  DENSE_RANK() OVER (PARTITION BY evalsql_slot ORDER BY evalsql_class) AS tag_number,
  -- Not NULL on the decisions of the classes that the averages are over.
  CASE
    WHEN $kind_of_slot <> 'decision' THEN NULL
    -- These are the classes that some label has. That is over all groups, since one may lack a class.
    WHEN $places_by_labels
    THEN MAX(if_kind($kind_of_slot, 'decision', CASE WHEN positives > 0 THEN 1 END))
      OVER (PARTITION BY evalsql_class)
    ELSE $class_place
  END AS class_place
FROM measures
