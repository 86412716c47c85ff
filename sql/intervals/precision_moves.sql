-- How far the cases move the sum of the positives' precisions: see sql/steps/precisions_below.sql.
SELECT
  SUM(pos * (precision_of(pos_reached, neg_reached) + lift_below) - neg * fall_below) AS precision_moves,
  SUM(rise * (precision_of(pos_reached, neg_reached) + lift_below)) AS pos_moves_summed,
  -- The negatives' squares are summed by parts, so that the rising segments are enough.
  SUM(
    rise * POWER(precision_of(pos_reached, neg_reached) + lift_below, 2)
    + neg_reached * fall_by_negative(rise, pos_reached, neg_reached)
    * (2 * fall_below - fall_by_negative(rise, pos_reached, neg_reached))
  ) AS case_move_squares
FROM decisions
