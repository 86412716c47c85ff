-- For slices.sql: whether this is column set 0, the whole group unsliced. It exists only when requirements are checked.
CREATE MACRO is_whole_group(number) AS $is_gate AND number = 0;
