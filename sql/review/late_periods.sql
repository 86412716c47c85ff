-- The periods that lack a tenth more of their rows than the most complete one does.
WITH period_shares AS (
  SELECT
    period,
    ratio(n_excluded, n + n_excluded) AS share_lacking,
    -- A small period may be complete by luck, so each gets about the most that its count allows.
    MIN(ratio(n_excluded + 2 * SQRT(n_excluded) + 2, n + n_excluded)) OVER () AS usual_share
  FROM periods
  WHERE period IS NOT NULL
)

SELECT period FROM period_shares WHERE share_lacking > usual_share + 0.1
