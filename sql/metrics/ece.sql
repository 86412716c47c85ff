-- The expected calibration error: the absolute gaps between observed and expected positives in ten bins, per case.
SELECT
  SUM(residual_in(pos, neg, score, -1, 0.1)) AS tenth_1,
  SUM(residual_in(pos, neg, score, 0.1, 0.2)) AS tenth_2,
  SUM(residual_in(pos, neg, score, 0.2, 0.3)) AS tenth_3,
  SUM(residual_in(pos, neg, score, 0.3, 0.4)) AS tenth_4,
  SUM(residual_in(pos, neg, score, 0.4, 0.5)) AS tenth_5,
  SUM(residual_in(pos, neg, score, 0.5, 0.6)) AS tenth_6,
  SUM(residual_in(pos, neg, score, 0.6, 0.7)) AS tenth_7,
  SUM(residual_in(pos, neg, score, 0.7, 0.8)) AS tenth_8,
  SUM(residual_in(pos, neg, score, 0.8, 0.9)) AS tenth_9,
  SUM(residual_in(pos, neg, score, 0.9, 1)) AS tenth_10,
  ratio(
    ABS(tenth_1) + ABS(tenth_2) + ABS(tenth_3) + ABS(tenth_4) + ABS(tenth_5)
    + ABS(tenth_6) + ABS(tenth_7) + ABS(tenth_8) + ABS(tenth_9) + ABS(tenth_10),
    probability_mass
  ) AS ece
FROM decisions
