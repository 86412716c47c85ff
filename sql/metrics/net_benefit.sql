-- Vickers and Elkin's net benefit per case: true positives minus false positives weighted by the threshold's odds.
SELECT
  CASE WHEN threshold >= 0 AND threshold < 1 THEN ratio(threshold, 1 - threshold) END AS odds,
  ratio(tp - fp * odds, tp + fp + fn + tn) AS net_benefit,
  ratio(positives - negatives * odds, positives + negatives) AS net_benefit_all
FROM decisions
