-- There is no function for a value's type, so this asks whether x is the REAL that it prints as.
-- Redshift prints six digits of a REAL; one that needs more is only widened.
CREATE MACRO as_printed(x) AS
  CASE
    WHEN NOT ABS(as_double(x)) BETWEEN 1e-30 AND 1e30 THEN as_double(x)
    WHEN as_double(CAST(as_text(x) AS REAL)) = as_double(x) THEN through_text(x)
    ELSE as_double(x)
  END;

-- Only an instant prints with an offset after its time of day.
CREATE MACRO clock_of(x, zone) AS
  CASE
    WHEN as_text(x) LIKE '%:%+%' OR as_text(x) LIKE '%:%-%' THEN TIMEZONE(zone, CAST(x AS TIMESTAMPTZ))
    ELSE CAST(x AS TIMESTAMP)
  END;
