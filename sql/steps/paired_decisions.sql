-- The weight of each row that each of the two models classifies correctly.
SELECT
  *,
  CASE WHEN CASE WHEN $own_cutoffs THEN flagged_pos + flagged_neg > 0 ELSE score >= $cutoff_a END THEN pos ELSE neg END
    AS right_a,
  CASE WHEN CASE WHEN $own_cutoffs THEN rival_flagged = 1 ELSE rival >= $cutoff_b END THEN pos ELSE neg END
    AS right_b
FROM cases
