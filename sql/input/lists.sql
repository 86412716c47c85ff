-- How DuckDB reads a list of scores, in the forms that tools write.

-- The items of `[0.03, 0.97]`, `[0.03 0.97]` or `tensor([[0.03, 0.97]], device='cuda:0')`. NULL for other text.
CREATE MACRO items_in(x) AS
  CASE
    WHEN REGEXP_FULL_MATCH(x, '\s*(\w+\()?\[+[^\[\]]*\]+([,)][^\[\]]*)?\s*')
    THEN REGEXP_EXTRACT_ALL(
      REGEXP_REPLACE(REGEXP_EXTRACT(x, '\[([^\[\]]*)\]', 1), 'np\.\w+|tensor', '', 'g'),
      '[^\s,()"'']+'
    )
  END;
CREATE MACRO list_in(x) AS TRY_CAST(items_in(x) AS DOUBLE[]);
CREATE MACRO has_words(x) AS LIST_COUNT(list_in(x)) < LEN(items_in(x));

-- A Spark vector of type 0 is sparse: it lists only the elements that are not 0.
CREATE MACRO vector_in(x) AS
  FROM_JSON(x, '{"type": "INT", "size": "INT", "indices": "INT[]", "values": "DOUBLE[]"}');
CREATE MACRO vector_values(x) AS STRUCT_EXTRACT(x, 'values');
CREATE MACRO dense(x) AS
  CASE
    WHEN STRUCT_EXTRACT(x, 'type') = 1 THEN vector_values(x)
    ELSE LIST_TRANSFORM(
      RANGE(STRUCT_EXTRACT(x, 'size')),
      LAMBDA place: COALESCE(
        LIST_EXTRACT(vector_values(x), LIST_POSITION(STRUCT_EXTRACT(x, 'indices'), place)), 0
      )
    )
  END;

-- Unwraps a label such as [1]. A longer list is kept whole as text, so that the label checks refuse it.
CREATE MACRO only_element(x) AS CASE WHEN LEN(x) = 1 THEN as_text(LIST_EXTRACT(x, 1)) ELSE as_text(x) END;
