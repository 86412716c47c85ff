-- In slices.sql, the set of no columns, which only a gate has.
CREATE MACRO is_whole_group(number) AS $is_gate AND number = 0;
