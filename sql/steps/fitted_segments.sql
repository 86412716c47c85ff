-- The ROC segments, unchanged.
-- When the calibration slope or intercept is requested, newton_fits.sql replaces this step.
SELECT * FROM segments
