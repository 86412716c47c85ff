-- Summary figures of a finished result, which DuckDB computes for each model to decide on warnings.
SELECT
  ratio(SUM($auc * n), SUM(CASE WHEN $auc IS NOT NULL THEN n END)) AS mean_auc,
  COUNT(*) - COUNT($auc) AS undefined_aucs,
  COUNT(*) - COUNT(threshold) AS flagging_nobody,
  SUM($auc) AS summed_auc_margin,
  COUNT(*) AS groups,
  SUM(n) AS cases
