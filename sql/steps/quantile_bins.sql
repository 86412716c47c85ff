-- Each score in a bin, with the bins of about equal weight, from the lowest score up.
SELECT
  *,
  quantile_bin(rest(all_pos, pos_reached) + rest(all_neg, neg_reached), all_pos + all_neg)
    AS evalsql_place
FROM segments
WHERE score IS NOT NULL
