-- The mean of minus the log of the probability given to the true class.
SELECT
  MAX(CASE WHEN NOT is_probability(score) THEN 1 ELSE 0 END) AS out_of_range,
  SUM(
    CASE WHEN pos > 0 THEN pos * clipped_log(score) ELSE 0 END
    + CASE WHEN neg > 0 THEN neg * clipped_log(1 - score) ELSE 0 END
  ) AS log_likelihood,
  SUM(
    CASE WHEN pos > 0 THEN pos * POWER(clipped_log(score), 2) ELSE 0 END
    + CASE WHEN neg > 0 THEN neg * POWER(clipped_log(1 - score), 2) ELSE 0 END
  ) AS log_squares,
  SUM(
    CASE WHEN pos > 0 THEN pos * POWER(0 - clipped_log(score), 3) ELSE 0 END
    + CASE WHEN neg > 0 THEN neg * POWER(0 - clipped_log(1 - score), 3) ELSE 0 END
  ) AS log_cubes,
  -- The weight of all cases, if their scores are probabilities of the positive class.
  CASE
    WHEN gives_scores() AND NOT $lower_is_positive AND out_of_range = 0 THEN positives + negatives
  END AS probability_mass,
  ratio(0 - log_likelihood, probability_mass) AS log_loss,
  CASE
    WHEN positives > 0 AND negatives > 0 THEN ratio(
      0 - log_loss,
      prevalence * clipped_log(prevalence) + (1 - prevalence) * clipped_log(1 - prevalence)
    )
  END AS normalized_entropy
FROM decisions
