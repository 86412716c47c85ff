-- Keeps one row with NULL counts, in place of the per-class rows, for a group in which a stratum has no labels.
SELECT
  *,
  CASE WHEN slot_kind = 'overall' AND n = 0 THEN 1 ELSE class_place END AS class_place,
  CASE WHEN n > 0 THEN positives END AS positives,
  CASE WHEN n > 0 THEN tp END AS tp,
  CASE WHEN n > 0 THEN fp END AS fp,
  CASE WHEN n > 0 THEN fn END AS fn
FROM placed_classes
