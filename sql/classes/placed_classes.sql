-- The metrics of each two-class problem, with the kind of problem and the position of its class.
-- classes/class_slots.sql lists the kinds.
SELECT
  *,
  $kind_of_slot AS slot_kind,
  DENSE_RANK() OVER (PARTITION BY evalsql_slot ORDER BY evalsql_class) AS tag_number,
  -- Not NULL only on the rows with the confusion counts of a class that the averages include.
  CASE
    WHEN $kind_of_slot <> 'decision' THEN NULL
    -- Include the classes that occur as a label in any group, since a single group may lack one.
    WHEN $places_by_labels
    THEN MAX(if_kind($kind_of_slot, 'decision', CASE WHEN positives > 0 THEN 1 END))
      OVER (PARTITION BY evalsql_class)
    ELSE $class_place
  END AS class_place
FROM measures
