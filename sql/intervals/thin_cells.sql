-- The weight of one extra case that intervals allow for in each sparse cell of the confusion matrix.
-- Under unequal weights, a cell with fewer than five cases gives an unreliable variance. Intervals are therefore
-- widened to cover one more case in that cell, with the mean weight of its class.
SELECT
  SUM(CASE WHEN pos > 0 THEN row_cases ELSE 0 END) AS pos_cases,
  SUM(CASE WHEN neg > 0 THEN row_cases ELSE 0 END) AS neg_cases,
  SUM(CASE WHEN pos > 0 THEN row_cases * flagged ELSE 0 END) AS tp_cases,
  SUM(CASE WHEN neg > 0 THEN row_cases * flagged ELSE 0 END) AS fp_cases,
  MIN(ABS(case_weight)) AS least_weight,
  MAX(ABS(case_weight)) AS greatest_weight,
  CASE
    WHEN excess(MAX(greatest_weight) OVER everyone, MIN(least_weight) OVER everyone) > 0 THEN 1 ELSE 0
  END AS has_unequal_weights,
  COALESCE(ratio(SUM(positives) OVER everyone, SUM(pos_cases) OVER everyone), 0) AS pos_weight,
  COALESCE(ratio(SUM(negatives) OVER everyone, SUM(neg_cases) OVER everyone), 0) AS neg_weight,
  CASE WHEN $stratified THEN unseen_tp ELSE if_thin(tp_cases, has_unequal_weights * pos_weight) END AS more_tp,
  CASE WHEN $stratified THEN unseen_fp ELSE if_thin(fp_cases, has_unequal_weights * neg_weight) END AS more_fp,
  CASE WHEN $stratified THEN unseen_fn ELSE if_thin(pos_cases - tp_cases, has_unequal_weights * pos_weight) END
    AS more_fn,
  CASE WHEN $stratified THEN unseen_tn ELSE if_thin(neg_cases - fp_cases, has_unequal_weights * neg_weight) END
    AS more_tn,
  CASE WHEN $stratified THEN unseen_positives ELSE if_thin(pos_cases, has_unequal_weights * pos_weight) END AS more_positives,
  CASE WHEN $stratified THEN unseen_negatives ELSE if_thin(neg_cases, has_unequal_weights * neg_weight) END AS more_negatives
FROM clustered
WINDOW everyone AS (PARTITION BY $keys)
