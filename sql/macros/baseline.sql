-- Comparisons of a group with the baseline. The key `$side` is 1 in the baseline and 0 elsewhere.

CREATE MACRO of_baseline(x) AS CASE WHEN $side = 1 THEN x END;
CREATE MACRO of_others(x) AS CASE WHEN $side = 0 THEN x END;
CREATE MACRO baseline_part(x) AS CASE WHEN $side = 1 THEN x ELSE 0 END;

-- One bin's term of the population stability index, from its two shares. A share under 1e-4 counts
-- as 1e-4, so that an empty bin has a logarithm.
CREATE MACRO psi_of(a, b) AS
  (GREATEST(a, 1e-4) - GREATEST(b, 1e-4)) * LN(GREATEST(a, 1e-4) / GREATEST(b, 1e-4));

-- A --category column is handled as an extra model without scores, numbered after the models that have scores.
CREATE MACRO is_category() AS $only_categories OR ($has_categories AND $model_number > $score_count);
CREATE MACRO of_scores(x) AS CASE WHEN is_category() THEN as_double(NULL) ELSE x END;
