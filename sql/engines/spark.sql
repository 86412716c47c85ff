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

CREATE MACRO clock_of(x, zone) AS
  CASE
    WHEN TYPEOF(x) = 'timestamp'
    THEN CONVERT_TIMEZONE(
      'UTC',
      zone,
      CAST('1970-01-01' AS TIMESTAMP_NTZ) + MAKE_DT_INTERVAL(0, 0, 0, UNIX_SECONDS(CAST(x AS TIMESTAMP)))
    )
    ELSE CAST(x AS TIMESTAMP_NTZ)
  END;

-- DATE_TRUNC would return a timestamp in the session's time zone, so the text is cut instead.
CREATE MACRO hour_of(x) AS CAST(SUBSTRING(as_text(x), 1, 13) || ':00:00' AS TIMESTAMP_NTZ);
CREATE MACRO week_of(x) AS TRUNC(day_of(x), 'WEEK');
CREATE MACRO month_of(x) AS TRUNC(day_of(x), 'MONTH');
CREATE MACRO quarter_of(x) AS TRUNC(day_of(x), 'QUARTER');
CREATE MACRO year_of(x) AS TRUNC(day_of(x), 'YEAR');

CREATE MACRO element_of(x, i) AS GET(x, i);

-- Raises the error explicitly: dbt-spark turns ANSI mode off, and then a bad cast gives NULL instead of failing.
CREATE MACRO stop_with(words) AS as_whole(RAISE_ERROR(words));

CREATE MACRO set_text(x) AS GET_JSON_OBJECT(TO_JSON(NAMED_STRUCT('tags', x)), '$.tags');
CREATE MACRO pieces_of(x) AS REGEXP_EXTRACT_ALL(x, piece_pattern(), 1);

CREATE MACRO shard_of(x) AS PMOD(HASH(x), 1024);
