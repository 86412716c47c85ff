-- The parts of `estimate`.

-- A group that the guard finds faulty counts for nothing.
CREATE MACRO unless_faulty(x) AS CASE WHEN $carries_guard AND faulty = 1 THEN 0 ELSE x END;

-- 1 for a bin of the baseline that has labels.
CREATE MACRO teaches() AS CASE WHEN $side = 1 AND seen_pos + seen_neg > 0 THEN 1 ELSE 0 END;
