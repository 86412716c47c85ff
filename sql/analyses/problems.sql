-- A row for each thing that the input checks would refuse.
SELECT problem FROM faults CROSS JOIN possible_problems WHERE $listed_value = 1
