-- What a report works out from finished results. Only DuckDB runs these.

-- A difference, in lengths of its interval's arm toward 0. Above 1, the interval leaves out 0.
CREATE MACRO arms_from_zero(diff, low, high) AS
  ratio(ABS(diff), CASE WHEN diff > 0 THEN diff - low ELSE high - diff END);

-- The PSI that chance can give n cases against m in ten bins, but for a `risk` whose normal deviate is z.
-- The first part is chi-squared with 9 degrees of freedom, after Wilson and Hilferty. It holds for large
-- samples. A small one also leaves bins empty.
CREATE MACRO psi_by_chance(n, m, risk, z) AS
  9 * POWER(1 - 2 / 81 + z * SQRT(2 / 81), 3) * (ratio(1, n) + ratio(1, m))
  + psi_of(0, 0.1) * (
    may_be_empty(1, 10, n, risk) + may_be_empty(2, 45, n, risk) + may_be_empty(3, 120, n, risk)
    + may_be_empty(4, 210, n, risk) + may_be_empty(5, 252, n, risk) + may_be_empty(6, 210, n, risk)
    + may_be_empty(7, 120, n, risk) + may_be_empty(8, 45, n, risk) + may_be_empty(9, 10, n, risk)
  );

-- 1 if n cases may well miss k of ten bins, which can be chosen in so many ways.
CREATE MACRO may_be_empty(k, ways, n, risk) AS CASE WHEN ways * POWER(1 - k / 10, n) > risk THEN 1 ELSE 0 END;
