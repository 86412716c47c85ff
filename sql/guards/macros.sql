-- The faults in the input that a statement can find by itself.

-- What the input checks would refuse, and one row can show.
CREATE MACRO is_bad_weight() AS evalsql_weight < 0 OR evalsql_weight > 1e50;
CREATE MACRO is_bad_count() AS
  evalsql_count < 0 OR evalsql_count > 1e15
  OR CASE WHEN evalsql_count BETWEEN 0 AND 1e15 THEN evalsql_count <> FLOOR(evalsql_count) END;
CREATE MACRO is_unusual(label) AS label NOT IN (0, -1);
CREATE MACRO row_fault() AS
  CASE
    WHEN $weighted AND is_bad_weight() THEN 1
    WHEN $counted AND is_bad_count() THEN 1
    WHEN $joined AND evalsql_matches > 1 THEN 1
    ELSE 0
  END;

-- Whether a group has a fault, from its marks: see sql/guards/marked_predictions.sql.
CREATE MACRO is_faulty(low, high, positives, negatives) AS
  low < high
  OR ($weighted AND positives + negatives > 0 AND positives + negatives < 1e-50)
  OR ($needs_positives AND positives = 0)
  OR ($needs_both AND low = 0 AND (positives = 0 OR negatives = 0));
