-- The rows to which the regressions for the calibration slope and intercept are fitted.
SELECT * FROM segments
