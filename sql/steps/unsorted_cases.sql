-- The cases unchanged, since this statement does not need them sorted or merged here.
SELECT * FROM cases
