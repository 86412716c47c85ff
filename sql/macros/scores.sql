-- What a score means: whether it is a probability, and whether a threshold flags it.

CREATE MACRO is_probability(x) AS x BETWEEN 0 AND 1;

-- A model has a default threshold only if its scores lie in [0, 1] in every one of its groups.
CREATE MACRO has_default_threshold(is_out_of_range) AS
  MAX(is_out_of_range) OVER (PARTITION BY $model_key) = 0;

-- Whether this row's model gives scores. Such models are numbered before those that give only classes.
CREATE MACRO gives_scores() AS $only_scores OR ($mixed_models AND $model_number <= $score_count);

-- A model that gives only classes has the scores 1 and 0, whatever the threshold.
CREATE MACRO is_flagged(score, cutoff) AS score >= CASE WHEN gives_scores() THEN cutoff ELSE 1 END;

-- The steps negate scores for which lower means positive. This restores the original sign for output.
CREATE MACRO shown_threshold(score) AS
  CASE WHEN gives_scores() THEN CASE WHEN $lower_is_positive THEN 0 - score ELSE score END END;

-- Under --thresholds each row looks up its own cutoff. A cutoff of NULL flags no case.
CREATE MACRO found_thresholds(evalsql_found, evalsql_rival_found) AS
  evalsql_found > 0 AND (NOT $of_two_models OR evalsql_rival_found > 0);
CREATE MACRO meets_own(score, cutoff) AS CASE WHEN $flags_low THEN score <= cutoff ELSE score >= cutoff END;

-- Numbers narrow ranges of scores in increasing order, so that a distributed engine can work on them in parallel.
-- The log scale separates scores that crowd near 0 or 1, with 1024 ranges per unit of log. The offsets keep the four
-- branches in order: the log odds of a double lie between -745 and 37, and the log of a double is at most 710.
-- NULL shares the range of 0. The constants are doubles for Spark's analyser: see logistic.sql.
CREATE MACRO range_of(score) AS
  as_whole(
    SIGN(COALESCE(score, 0e0)) * FLOOR(
      1024e0 * CASE
        WHEN score = 0e0 THEN 0e0
        WHEN ABS(score) < 1e0 THEN 800e0 + LN(ABS(score) / (1e0 - ABS(score)))
        WHEN is_bounded(score) THEN 900e0 + LN(ABS(score))
        ELSE 2000e0
      END
    )
  );
