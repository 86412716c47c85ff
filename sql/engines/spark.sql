-- ISNAN(NULL) is false here, not NULL.
CREATE MACRO holds_number(x) AS as_double(x) <> as_double('NaN');
CREATE MACRO key_in(x) AS
  CASE WHEN TYPEOF(x) IN ('float', 'double') AND as_text(x) = 'NaN' THEN NULL ELSE x END;

CREATE MACRO as_printed(x) AS
  CASE WHEN TYPEOF(x) = 'float' THEN through_text(x) ELSE as_double(x) END;

-- A TIMESTAMP is an instant, and a plain cast would follow the session's time zone.
CREATE MACRO day_of(x) AS
  CASE
    WHEN TYPEOF(x) = 'timestamp'
    THEN DATE_FROM_UNIX_DATE(CAST(FLOOR(UNIX_SECONDS(CAST(x AS TIMESTAMP)) / 86400) AS INT))
    ELSE CAST(x AS DATE)
  END;

CREATE MACRO week_of(x) AS TRUNC(day_of(x), 'WEEK');
CREATE MACRO month_of(x) AS TRUNC(day_of(x), 'MONTH');
CREATE MACRO quarter_of(x) AS TRUNC(day_of(x), 'QUARTER');
CREATE MACRO year_of(x) AS TRUNC(day_of(x), 'YEAR');

CREATE MACRO element_of(x, i) AS GET(x, i);
