-- What a report works out from finished results. Only DuckDB runs these.

-- The size of a difference divided by its interval's margin on the side toward 0. Above 1, the interval excludes 0.
CREATE MACRO arms_from_zero(diff, low, high) AS
  ratio(ABS(diff), CASE WHEN diff > 0 THEN diff - low ELSE high - diff END);

-- The PSI that sampling noise alone exceeds with probability `risk`, for samples of n and m cases in ten bins. z is the
-- normal quantile for that risk. The first term is the large-sample chi-squared quantile with 9 degrees of freedom
-- (Wilson-Hilferty). The second adds the PSI of the bins that a small sample may leave empty.
CREATE MACRO psi_by_chance(n, m, risk, z) AS
  9 * POWER(1 - 2 / 81 + z * SQRT(2 / 81), 3) * (ratio(1, n) + ratio(1, m))
  + psi_of(0, 0.1) * (
    may_be_empty(1, 10, n, risk) + may_be_empty(2, 45, n, risk) + may_be_empty(3, 120, n, risk)
    + may_be_empty(4, 210, n, risk) + may_be_empty(5, 252, n, risk) + may_be_empty(6, 210, n, risk)
    + may_be_empty(7, 120, n, risk) + may_be_empty(8, 45, n, risk) + may_be_empty(9, 10, n, risk)
  );

-- 1 if a bound on the chance that n cases leave k of ten equal bins empty exceeds `risk`. `ways` is 10 choose k.
CREATE MACRO may_be_empty(k, ways, n, risk) AS CASE WHEN ways * POWER(1 - k / 10, n) > risk THEN 1 ELSE 0 END;
