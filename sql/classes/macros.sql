-- The macros of the steps in this folder.

-- For class_measures.sql. Each is x on some rows and NULL on the others, which an aggregate then skips.
CREATE MACRO if_kind(slot_kind, wanted, x) AS CASE WHEN slot_kind = wanted THEN x END;
CREATE MACRO if_listed(class_place, x) AS CASE WHEN class_place IS NOT NULL THEN x END;

-- Means over the classes for which x is defined. If none of them has a case, each counts alike.
CREATE MACRO macro_mean(x) AS AVG(x) OVER (PARTITION BY $groups);
CREATE MACRO weighted_mean(x, support) AS
  COALESCE(
    ratio(
      SUM(x * support) OVER (PARTITION BY $groups),
      SUM(CASE WHEN x IS NOT NULL THEN support END) OVER (PARTITION BY $groups)
    ),
    macro_mean(x)
  );

-- For respelled_names.sql, which looks for several classes in one name, such as 'cat;dog'.
CREATE MACRO with_commas(x) AS REPLACE(REPLACE(x, ';', ','), '|', ',');
CREATE MACRO before_comma(x) AS
  CASE WHEN STRPOS(x, ',') > 0 THEN SUBSTRING(x, 1, GREATEST(STRPOS(x, ','), 1) - 1) ELSE x END;
CREATE MACRO after_comma(x) AS SUBSTRING(x, STRPOS(x, ',') + 1);
-- Whether both of the first two parts of a side's name are classes themselves.
CREATE MACRO joins_classes(side_of_part, side) AS COUNT(CASE WHEN side_of_part = side THEN 1 END) = 2;
-- `ranges` counts names such as (10, 20]. Beside one of those, [0, 10] is a range too, and no list.
CREATE MACRO is_list(x, ranges) AS
  x IN ('[]', '{}') OR x LIKE '{%,%}' OR (x LIKE '[%,%]' AND ranges = 0);

-- Where every label is a number, the word 'none' stands for a missing value.
CREATE MACRO means_missing(word, worded_labels) AS worded_labels = 0 AND word = 'none';
-- A stray is a whole name that no label has, in any letter case.
CREATE MACRO is_stray(piece, spelling, word, as_labelled, worded_labels) AS
  piece = 0 AND spelling IS NOT NULL AND as_labelled IS NULL AND NOT means_missing(word, worded_labels);
