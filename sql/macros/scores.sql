-- What a score means: whether it is a probability, and whether a threshold flags it.

CREATE MACRO is_probability(x) AS x BETWEEN 0 AND 1;

-- A model has a default threshold only if its scores lie in [0, 1] in every one of its groups.
CREATE MACRO has_default_threshold(is_out_of_range) AS
  MAX(is_out_of_range) OVER (PARTITION BY $model_key) = 0;

-- Whether this row's model gives scores. Such models are numbered before those that give only classes.
CREATE MACRO gives_scores() AS $only_scores OR ($mixed_models AND $model_number <= $score_count);

-- A model that gives only classes has the scores 1 and 0, whatever the threshold.
CREATE MACRO is_flagged(score, cutoff) AS score >= CASE WHEN gives_scores() THEN cutoff ELSE 1 END;

-- Inside the steps a higher score is always more positive. This gives a score its own sign back.
CREATE MACRO shown_threshold(score) AS
  CASE WHEN gives_scores() THEN CASE WHEN $lower_is_positive THEN 0 - score ELSE score END END;

-- Under --thresholds each row has a cutoff of its own. One that is NULL flags nobody.
CREATE MACRO found_thresholds() AS evalsql_found > 0 AND (NOT $of_two_models OR evalsql_rival_found > 0);
CREATE MACRO meets_own(score, cutoff) AS CASE WHEN $flags_low THEN score <= cutoff ELSE score >= cutoff END;
