-- The segments as they are. The calibration slope and intercept put newton_fits in this step's place.
SELECT * FROM segments
