-- One row per distinct score, which is what makes ties come out right.
SELECT
  $keys,
  score,
  MIN(low_mark) AS low_mark,
  MAX(high_mark) AS high_mark,
  SUM(pos) AS pos,
  SUM(neg) AS neg,
  SUM(n) AS n,
  SUM(n_excluded) AS n_excluded
FROM cases
GROUP BY $keys, score
