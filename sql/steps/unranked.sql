-- The cases as they are, for metrics that need no order.
SELECT * FROM cases
