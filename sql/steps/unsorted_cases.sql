-- The cases as they are, in place of a step that would sort or merge them.
SELECT * FROM cases
