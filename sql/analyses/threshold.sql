-- Counts and rates at the threshold that a rule chooses.
SELECT *, cost_of(fp, fn) AS cost FROM measures
