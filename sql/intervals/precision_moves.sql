-- How far the cases move the sum of the positives' precisions: see sql/steps/precisions_below.sql.
SELECT
  SUM(pos * pos_move - neg * neg_move) AS precision_moves,
  SUM(rise * pos_move) AS pos_moves_summed,
  -- The negatives' squares are summed by parts, so that the rising segments are enough.
  SUM(rise * pos_move * pos_move + neg_reached * own_fall * (2 * neg_move - own_fall)) AS case_move_squares
FROM decisions
