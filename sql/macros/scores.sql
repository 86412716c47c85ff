-- What a score means: whether it is a probability, and whether a threshold flags it.

CREATE MACRO is_probability(x) AS x BETWEEN 0 AND 1;

-- The default threshold is for a model none of whose groups has a score outside [0, 1].
CREATE MACRO has_default(is_improper) AS MAX(is_improper) OVER (PARTITION BY $model_key) = 0;

-- The models that give scores are numbered before those that give only classes.
CREATE MACRO gives_scores() AS $only_scores OR ($mixed_models AND evalsql_model <= $score_count);

-- A model that gives only classes has the scores 1 and 0, whatever the threshold.
CREATE MACRO is_flagged(score, cutoff) AS score >= CASE WHEN gives_scores() THEN cutoff ELSE 1 END;

-- Inside the steps a higher score is always more positive. This turns one back for display.
CREATE MACRO shown_threshold(score) AS
  CASE WHEN gives_scores() THEN CASE WHEN $lower_is_positive THEN 0 - score ELSE score END END;
