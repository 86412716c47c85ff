-- The mean squared difference between the score and the label.
SELECT
  -- PostgreSQL raises an error when the square of a tiny score underflows.
  SUM(
    CASE
      WHEN is_probability(score)
      THEN pos * (1 - score) * (1 - score)
        + CASE WHEN score > 1e-20 THEN neg * score * score ELSE 0 END
    END
  ) AS squared_error,
  SUM(
    CASE
      WHEN is_probability(score)
      THEN pos * POWER(1 - score, 4) + CASE WHEN score > 1e-20 THEN neg * POWER(score, 4) ELSE 0 END
    END
  ) AS error_squares,
  SUM(
    CASE
      WHEN is_probability(score)
      THEN pos * POWER(1 - score, 6) + CASE WHEN score > 1e-20 THEN neg * POWER(score, 6) ELSE 0 END
    END
  ) AS error_cubes,
  ratio(squared_error, probability_mass) AS brier
FROM decisions
