-- Comparisons of a group with the baseline.

-- One bin's part of the population stability index. An empty bin counts as a small one.
CREATE MACRO psi_of(a, b) AS (GREATEST(a, 1e-4) - GREATEST(b, 1e-4)) * LN(GREATEST(a, 1e-4) / GREATEST(b, 1e-4));
CREATE MACRO of_baseline(x) AS CASE WHEN evalsql_side = 1 THEN x END;
CREATE MACRO of_others(x) AS CASE WHEN evalsql_side = 0 THEN x END;
CREATE MACRO baseline_part(x) AS CASE WHEN evalsql_side = 1 THEN x ELSE 0 END;
