-- The tags of one column, each with the number of rows that have it.
WITH unquoted_pieces AS (
  SELECT as_class(unquoted(evalsql_piece)) AS held_tag, evalsql_rows FROM held_pieces
)

SELECT held_tag, SUM(evalsql_rows) AS tag_rows FROM unquoted_pieces GROUP BY held_tag
