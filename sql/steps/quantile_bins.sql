-- Assigns each score to a quantile bin of about equal weight, numbered from the lowest scores up.
SELECT
  *,
  CASE
    WHEN score IS NOT NULL
    THEN as_whole(
      quantile_bin(weight_left(all_pos, pos_reached) + weight_left(all_neg, neg_reached), all_pos + all_neg)
    )
  END AS evalsql_place
FROM segments
