-- Each row's rank by weight: how much of its group scores at least as high, and how much ties with it.
SELECT *, pos_reached + neg_reached AS reached, tied_pos + run AS tied, all_pos + all_neg AS total
FROM fitted_segments
