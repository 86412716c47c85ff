-- Where the bins of a report's calibration curve start: equal in size, but for the last.
WITH band_masses AS (
  SELECT score, SUM(mass) AS band_mass, SUM(cases * mean_score) AS expected FROM narrow_scores GROUP BY score
),

equal_bins AS (
  SELECT
    *,
    quantile_bin(SUM(band_mass) OVER (ORDER BY score) - band_mass, SUM(band_mass) OVER ()) AS bin,
    SUM(expected) OVER (ORDER BY score DESC) AS expected_from_here
  FROM band_masses
),

-- Rare positives crowd into the last bin, with every flagged case. So it is halved by its expected
-- positives, and its upper half again, up to eight times while ten of them are left.
halved_bins AS (
  SELECT
    *,
    CASE
      WHEN bin = MAX(bin) OVER () AND SUM(expected) OVER same_bin > 0.3 * SUM(expected) OVER ()
      THEN clip(FLOOR(LOG2(GREATEST(SUM(expected) OVER same_bin, 10) / GREATEST(expected_from_here, 10))), 0, 8)
    END AS halvings
  FROM equal_bins
  WINDOW same_bin AS (PARTITION BY bin)
)

SELECT MIN(score) AS edge FROM halved_bins GROUP BY bin, halvings
