-- A small summary of the cases in narrow bands of scores, exact for a threshold at any band's lowest score.
-- Bands are cut on both a linear and a logarithmic grid, so that most cases do not fall into one band when the scores
-- crowd near 0 or there is an outlier.
WITH sized AS (
  SELECT
    *,
    LN(clip(
      CASE WHEN $of_probabilities THEN ABS(score) / (1 - ABS(score) + 1e-16) ELSE ABS(score) END,
      as_double('1e-300'), as_double('1e300')
    )) AS log_size
  FROM cases
  WHERE score IS NOT NULL
),

-- The band number adds the positions on the two grids. The logarithmic grid has 200 steps per unit of
-- log, but only 2 below -12. The 2376 makes the two pieces meet at -12, and the 4000 keeps the position
-- above 0, so that it can take the score's sign.
narrow_bands AS (
  SELECT
    *,
    FLOOR((clip(score, $lowest, $highest) * 0.5 - $lowest * 0.5) / $half_step)
    + CASE WHEN score < 0 THEN -1 ELSE 1 END
    * FLOOR(4000 + CASE WHEN log_size > -12 THEN 200 * log_size ELSE 2 * log_size - 2376 END) AS narrow_band
  FROM sized
),

band_sums AS (
  SELECT
    MIN(score) AS band_start,
    MAX(score) AS band_end,
    CASE WHEN $of_probabilities THEN ratio(SUM(score * (pos + neg)), SUM(pos + neg)) ELSE MIN(score) END
      AS band_mean,
    SUM(pos) AS pos_mass,
    SUM(neg) AS neg_mass,
    SUM(CASE WHEN pos > 0 THEN n ELSE 0 END) AS pos_cases,
    SUM(CASE WHEN neg > 0 THEN n ELSE 0 END) AS neg_cases,
    SUM(ratio(pos * pos, n)) AS pos_squares,
    SUM(ratio(neg * neg, n)) AS neg_squares
  FROM narrow_bands
  GROUP BY narrow_band
),

band_classes AS (
  SELECT
    band_start,
    band_end,
    band_mean,
    band_label,
    is_heavy,
    CASE WHEN $weighted THEN CASE WHEN band_label = 1 THEN pos_cases ELSE neg_cases END
      WHEN band_label = 1 THEN pos_mass ELSE neg_mass
    END AS band_cases,
    CASE WHEN band_label = 1 THEN ratio(pos_mass, pos_cases) ELSE ratio(neg_mass, neg_cases) END
      AS mean_weight,
    CASE WHEN band_label = 1 THEN ratio(pos_squares, pos_cases) ELSE ratio(neg_squares, neg_cases) END
      AS mean_square
  FROM band_sums
  CROSS JOIN band_parts
),

-- Intervals also need the sum of the squared weights. Representing a band's cases of one class as one
-- heavy case and equally light others preserves both that sum and the total weight. `lightening` is how
-- far each light case is below the mean weight.
band_spreads AS (
  SELECT
    *,
    COALESCE(SQRT(ratio(excess(mean_square, mean_weight * mean_weight), band_cases - 1)), 0) AS lightening
  FROM band_classes
)

SELECT
  band_label AS label,
  shown_threshold(band_start) AS score,
  shown_threshold(band_end) AS last_score,
  shown_threshold(band_mean) AS mean_score,
  CASE
    WHEN band_cases = 0 THEN 0
    WHEN is_heavy = 1 THEN mean_weight + lightening * (band_cases - 1)
    ELSE GREATEST(mean_weight - lightening, 0)
  END AS weight,
  CASE
    WHEN NOT $weighted OR band_cases = 0 THEN band_cases WHEN is_heavy = 1 THEN 1 ELSE band_cases - 1
  END AS evalsql_count
FROM band_spreads
