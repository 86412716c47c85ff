-- The periods whose share of excluded rows is more than 0.1 above that of the most complete period.
WITH period_shares AS (
  SELECT
    period,
    ratio(n_excluded, n + n_excluded) AS share_lacking,
    -- The lowest share of any period. A small period may be complete by luck, so each count is first raised to an
    -- approximate upper Poisson bound.
    MIN(ratio(n_excluded + 2 * SQRT(n_excluded) + 2, n + n_excluded)) OVER () AS usual_share
  FROM periods
  WHERE period IS NOT NULL
)

SELECT period FROM period_shares WHERE share_lacking > usual_share + 0.1
