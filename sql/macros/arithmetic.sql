-- Arithmetic that gives the same answer on every engine, whatever the rounding.

-- Undefined is NULL. Left alone, engines answer a zero divisor with an error, NULL or infinity.
CREATE MACRO ratio(part, whole) AS part / NULLIF(whole, 0);

CREATE MACRO clip(x, low, high) AS CASE WHEN x < low THEN low WHEN x > high THEN high ELSE x END;

-- Whole counts add up exactly. Under weights, this much is put down to rounding.
CREATE MACRO slack() AS CASE WHEN $weighted THEN 1e-12 ELSE 0 END;

-- What is left of a total, so that a curve ends at exactly (1, 1).
CREATE MACRO rest(total, so_far) AS
  CASE WHEN $weighted AND total - so_far <= total * slack() THEN 0 ELSE total - so_far END;

-- A sum of squares that was found by subtraction. What is lost in its rounding is zero.
CREATE MACRO net_of(gross, deducted) AS
  CASE WHEN gross - deducted <= 1e-12 * gross THEN 0 ELSE gross - deducted END;

CREATE MACRO any_row(holds) AS MAX(CASE WHEN holds THEN 1 ELSE 0 END);

-- Not infinite. Several engines have no literal for infinity, so this is the largest double,
-- cut to the 15 digits that Redshift promises.
CREATE MACRO is_bounded(x) AS ABS(x) <= as_double('1.79769313486231e308');

CREATE MACRO machine_epsilon() AS as_double('2.220446049250313e-16');
CREATE MACRO clipped_log(p) AS LN(LEAST(GREATEST(p, machine_epsilon()), 1 - machine_epsilon()));

-- A score whose square neither overflows nor underflows, which some engines would refuse.
CREATE MACRO squarable(x) AS CASE WHEN ABS(x) < 1e-20 THEN 0 ELSE clip(x, -1e50, 1e50) END;

-- Both infinities together have no mean.
CREATE MACRO mean_of(total, mass, low, high) AS
  CASE WHEN is_bounded(low) OR is_bounded(high) OR low = high THEN ratio(total, mass) END;
