-- The rows that the regressions of newton_rounds are fitted to.
SELECT * FROM segments
