-- Running sums, from the lowest score up, of the changes in precision that one more case would cause.
SELECT *, SUM(own_lift) OVER upwards AS lifts, SUM(own_fall) OVER upwards AS falls
FROM precision_slopes
WINDOW upwards AS (
  PARTITION BY $keys ORDER BY score
  ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
)
