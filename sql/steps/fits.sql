-- The segments as they are, where no regression is fitted to them.
SELECT * FROM segments
