-- Each piece as a tag, or NULL if it is none.
-- A tag is known by its number in --classes or, with no such list, by its name.
-- Names that differ only in letter case are all spelled as one of the labels is.
--
-- Spread: named_tags by shard_of(case_number) if NOT $lists_tags
WITH unquoted_tags AS (
  SELECT *, unquoted(evalsql_piece) AS bare_tag FROM tag_pieces
),

spelled_tags AS (
  SELECT *, tag_in(bare_tag) AS spelling FROM unquoted_tags
)

SELECT
  *,
  CASE
    WHEN $lists_tags AND $reads_sets THEN CASE WHEN part = 'column' THEN part_place ELSE NULLIF($listed_tag, 0) END
    WHEN $lists_tags THEN NULLIF(part_place, 0)
    WHEN $classes_from_labels THEN MIN(CASE WHEN part = 'label' THEN byte_order(spelling) END) OVER same_word
    ELSE COALESCE(
      MIN(CASE WHEN part = 'label' THEN byte_order(spelling) END) OVER same_word,
      MIN(byte_order(spelling)) OVER same_word
    )
  END AS evalsql_tag
FROM spelled_tags
WINDOW same_word AS (PARTITION BY word_in(spelling))
