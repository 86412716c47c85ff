-- The macros of the steps in this folder.

-- Several classes. See sql/classes/class_slots.sql for what each slot holds.
CREATE MACRO in_slots(low, high, x) AS CASE WHEN evalsql_slot BETWEEN low AND high THEN x END;
CREATE MACRO if_decided(x) AS CASE WHEN evalsql_slot = -1 THEN x END;
CREATE MACRO if_listed(x) AS CASE WHEN evalsql_slot = -1 AND class_place IS NOT NULL THEN x END;
CREATE MACRO if_ranked(x) AS in_slots(1, $most_classes, x);

-- A mean over the classes for which x is defined, each alike or by its positives.
CREATE MACRO macro_mean(x) AS AVG(x) OVER (PARTITION BY $groups);
CREATE MACRO weighted_mean(x) AS
  COALESCE(
    ratio(
      SUM(x * positives) OVER (PARTITION BY $groups),
      SUM(CASE WHEN x IS NOT NULL THEN positives END) OVER (PARTITION BY $groups)
    ),
    macro_mean(x)
  );

-- For sql/classes/respelled_names.sql.
CREATE MACRO with_commas(x) AS REPLACE(REPLACE(x, ';', ','), '|', ',');
CREATE MACRO before_comma(x) AS
  CASE WHEN STRPOS(x, ',') > 0 THEN SUBSTRING(x, 1, GREATEST(STRPOS(x, ','), 1) - 1) ELSE x END;
CREATE MACRO after_comma(x) AS SUBSTRING(x, STRPOS(x, ',') + 1);
-- Beside a range such as (10, 20], the name [0, 10] is a range too.
CREATE MACRO is_list(x) AS
  x IN ('[]', '{}') OR x LIKE '{%,%}' OR (x LIKE '[%,%]' AND ranges = 0);
CREATE MACRO joins_classes(of_side) AS
  COUNT(CASE WHEN side = of_side AND piece > 0 AND names_class = 1 THEN as_named END) = 2;
CREATE MACRO is_no_number() AS worded_labels = 0 AND class_word = 'none';
CREATE MACRO is_stray() AS
  piece = 0 AND spelling IS NOT NULL AND as_labelled IS NULL AND NOT is_no_number();
