-- Balanced accuracy's interval squares and adds the distances to the ends of its two rates' intervals.
SELECT
  -- Only a cluster that holds both classes can make the two rates move together.
  CASE
    WHEN $clustered THEN correlation_of(
      2 * balanced_accuracy_variance - (recall_variance + specificity_variance) / 2,
      recall_variance, specificity_variance
    )
    ELSE 0
  END AS rates_correlation,
  balanced_accuracy
  - squared_and_added(recall - recall_low, specificity - specificity_low, rates_correlation) / 2
    AS balanced_accuracy_low,
  balanced_accuracy
  + squared_and_added(recall_high - recall, specificity_high - specificity, rates_correlation) / 2
    AS balanced_accuracy_high
FROM cluster_sums
