-- How a set of tags is read from its text. A list has become text by now: see `set_text` in sql/engines.

-- Without the brackets of a list, a set or a tuple. NumPy writes no commas between quoted names.
-- Every set must give a piece, so one that is missing or empty gives the piece `null`, which is no tag.
CREATE MACRO bare_set(x) AS
  CASE
    WHEN x IS NULL OR x IN ('', '[]', '{}', '()', 'set()') THEN 'null'
    WHEN x LIKE '[%]' OR x LIKE '{%}' OR x LIKE '(%,%)'
    THEN REPLACE(without_ends(x), ''' ''', ''',''')
    ELSE x
  END;

CREATE MACRO unquoted(x) AS
  CASE WHEN TRIM(x) LIKE '"%"' OR TRIM(x) LIKE '''%''' THEN unescaped(TRIM(x)) ELSE x END;

CREATE MACRO tag_in(x) AS as_class(CASE WHEN word_in(x) NOT IN ('', 'null') THEN class_in(x) END);
