-- How the first step reads a user's columns. Each file beside this one redefines, in that engine's
-- own SQL, the macros that it needs otherwise. None may assume a column's type.

CREATE MACRO as_double(x) AS CAST(x AS DOUBLE);
CREATE MACRO as_whole(x) AS CAST(x AS BIGINT);
CREATE MACRO as_text(x) AS CAST(x AS TEXT);

-- Words are no number, so the cast fails and its error quotes them. Where it cannot fail, this is -1.
CREATE MACRO stop_with(words) AS COALESCE(as_whole(words), 0) - 1;

-- False for NaN, whether an engine sorts it above every number or compares it with none.
CREATE MACRO holds_number(x) AS -ABS(as_double(x)) <= 0;

-- The double that prints as x does. A float32 0.7, merely widened, is less than 0.7.
CREATE MACRO as_printed(x) AS as_double(x);
CREATE MACRO through_text(x) AS as_double(as_text(x));

CREATE MACRO number_in(x) AS CASE WHEN holds_number(x) THEN as_double(x) END;
CREATE MACRO printed_number_in(x) AS CASE WHEN holds_number(x) THEN as_printed(x) END;
-- A stored float, where an engine would group -0.0 apart from 0.0.
CREATE MACRO one_zero(x) AS x;

-- A label that is a number, or a boolean for 1 and 0. NaN is NULL.
CREATE MACRO label_in(x) AS number_in(x);
CREATE MACRO spelled_label(x) AS
  CASE as_text(x) WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE number_in(as_text(x)) END;

CREATE MACRO word_in(x) AS LOWER(TRIM(as_text(x)));

-- Where an engine can tell a NaN from the text 'NaN', it makes it NULL: both print as missing.
CREATE MACRO key_in(x) AS x;

-- A key as --thresholds matches it: letter for letter, whatever its type on either side.
CREATE MACRO key_text(x) AS as_plain_text(x);

-- Aggregates over the rows of one case: a value that is not NULL, and whether there are two.
CREATE MACRO one_of(x) AS MAX(x);
CREATE MACRO are_mixed(x) AS MIN(x) <> MAX(x);

-- A class as it is grouped and compared, and as it is sorted: byte for byte.
CREATE MACRO as_class(x) AS x;
CREATE MACRO byte_order(x) AS x;

-- Text in which 1.0 is 1. Trino prints it as 1.0E0, but a bare 1E3 may be anybody's code.
CREATE MACRO is_numeral(x) AS REGEXP_MATCHES(x, '^-?[0-9]{1,15}([.][0-9]*(E[0-9])?)?$');
CREATE MACRO numeral_in(x) AS CASE WHEN is_numeral(x) THEN as_double(x) END;
-- Zeros in front make a code, so 010 is not 10.
CREATE MACRO is_padded(x) AS
  SUBSTRING(REPLACE(x, '-', ''), 1, 2) IN ('00', '01', '02', '03', '04', '05', '06', '07', '08', '09');
CREATE MACRO class_in(x) AS
  CASE
    WHEN is_padded(TRIM(as_text(x))) THEN TRIM(as_text(x))
    WHEN numeral_in(TRIM(as_text(x))) = FLOOR(numeral_in(TRIM(as_text(x))))
    THEN as_text(as_whole(numeral_in(TRIM(as_text(x)))))
    ELSE TRIM(as_plain_text(x))
  END;
CREATE MACRO as_plain_text(x) AS as_text(x);

-- A value within 1e-12 of a bound equals it, so that rounding never decides a release.
CREATE MACRO reaches(x, bound) AS x >= bound - 1e-12;

-- A whole number of our own that fits 16 bits.
CREATE MACRO as_short(x) AS x;

-- A double that a window can be partitioned by.
CREATE MACRO partition_key(x) AS x;

-- One of 1024 shards, for any value and for NULL. Only distributed engines use it.
CREATE MACRO shard_of(x) AS as_whole(HASH(x) % 1024);
-- The same for a user's key, of any type, in a SELECT that is grouped by it.
CREATE MACRO shard_of_key(x) AS shard_of(x);

-- An instant's date in UTC. A date, or a timestamp with no time zone, is taken as it is.
CREATE MACRO day_of(x) AS CAST(x AS DATE);
CREATE MACRO week_of(x) AS CAST(DATE_TRUNC('week', day_of(x)) AS DATE);
CREATE MACRO month_of(x) AS CAST(DATE_TRUNC('month', day_of(x)) AS DATE);
CREATE MACRO quarter_of(x) AS CAST(DATE_TRUNC('quarter', day_of(x)) AS DATE);
CREATE MACRO year_of(x) AS CAST(DATE_TRUNC('year', day_of(x)) AS DATE);

-- An engine that has time zones defines clock_of(x, zone): what a clock there shows at an instant,
-- and any other time as it is. Its result has no zone, and is what hour_of is then given.
CREATE MACRO hour_of(x) AS DATE_TRUNC('hour', CAST(x AS TIMESTAMP));

-- 1 - x, and exactly the decimal that a person expects where x has at most twelve: 1 - 0.9 is 0.1.
CREATE MACRO complement(x) AS
  CASE
    WHEN FLOOR(x * 1e12 + 0.5) / 1e12 = x THEN (1e12 - FLOOR(x * 1e12 + 0.5)) / 1e12 ELSE 1 - x
  END;

-- An engine that has nested data also defines element_of(x, i), which counts from 0, and
-- field_of(x, name) unless a dot will do; or else at_path(x, path), for a path as JSON spells it.

-- A set of tags as text, whether it is stored as that or as a list. A list quotes its names.
CREATE MACRO set_text(x) AS as_text(x);
-- A name in quotes, or all up to the next separator. An engine that can split a set into such pieces
-- defines pieces_of(x).
CREATE MACRO piece_pattern() AS
  '("(?:[^"\\]|\\.)*"|''(?:[^''\\]|\\.)*''|[^,;|\s][^,;|]*)(?:[,;|\s]|$)';
CREATE MACRO without_ends(x) AS SUBSTRING(x, 2, LENGTH(x) - 2);
-- Python's list as JSON. An apostrophe inside a name stays.
CREATE MACRO requoted(x) AS
  REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(x, '[''', '["'), ''']', '"]'), ''',', '",'), ', ''', ', "'), ',''', ',"');
-- A name without the quotes around it, and without the backslashes that those called for.
CREATE MACRO inside_quotes(x) AS
  REPLACE(REPLACE(REPLACE(without_ends(x), '\"', '"'), '\''', ''''), '\\', '\');
CREATE MACRO unescaped(x) AS inside_quotes(x);
