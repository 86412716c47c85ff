-- Figures about a finished result that call for a warning. DuckDB computes them for each model.
SELECT
  ratio(SUM($auc * n), SUM(CASE WHEN $auc IS NOT NULL THEN n END)) AS mean_auc,
  COUNT(*) - COUNT($auc) AS undefined_aucs,
  COUNT(*) - COUNT(threshold) AS flagging_nobody,
  SUM($auc) AS summed_auc_margin,
  COUNT(*) AS groups,
  SUM(n) AS cases
