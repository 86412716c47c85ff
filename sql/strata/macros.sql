-- The formulas of --strata, where only a sample of each stratum has labels.

CREATE MACRO lacks_labels(cases, labelled) AS cases > 0 AND labelled = 0;
-- A stratum whose rows all have a count of 0 needs no label.
CREATE MACRO stratum_weight(cases, labelled) AS CASE WHEN cases = 0 THEN 1 ELSE ratio(cases, labelled) END;

-- A variance has two parts: that of the cases, were they all labelled, and that of choosing which to label.
-- For n labels of N cases, with d the derivative by a case's weight, a stratum adds
--
--   the sum of (N / n) d^2,   and   N (N - n) / n times the sample variance of d.
--
-- With the influence u = (N / n) d, that is the sum of u^2, plus this factor times the sum of u^2 less
-- the square of the sum of u. A stratum with one label has no sample variance, and keeps its u^2.
CREATE MACRO sampling_factor_of(cases, labelled) AS
  CASE WHEN labelled > 1 THEN ratio(cases - labelled, cases * (labelled - 1)) ELSE 0 END;

-- What one row of `cluster_sums` adds to the covariance of two sums. `stratum_y` is y over its stratum.
CREATE MACRO covariation(x, y, stratum_y, copies, sampling_factor) AS
  CASE
    WHEN $stratified THEN (1 + sampling_factor) * cross_product(x, y, copies) - sampling_factor * x * stratum_y
    ELSE cross_product(x, y, copies)
  END;
-- Without strata, the variance of a class's weight is also the sum of its clusters' squared weights.
CREATE MACRO squared_pos_weights(pos_weight_squares, pos_pos) AS
  CASE WHEN $stratified THEN pos_weight_squares ELSE pos_pos END;
CREATE MACRO squared_neg_weights(neg_weight_squares, neg_neg) AS
  CASE WHEN $stratified THEN neg_weight_squares ELSE neg_neg END;

-- The cases that a result speaks for. Under --strata, those with no label are among them.
CREATE MACRO cases_covered(labelled, mass) AS CASE WHEN $stratified THEN COALESCE(mass, 0) ELSE labelled END;
-- Under --strata a group with no case was blanked.
CREATE MACRO is_blanked(cases) AS $stratified AND cases = 0;
-- A result with a row for each bin, point or class keeps one for a group with no case, so that a gate can fail on it.
CREATE MACRO is_kept_empty(cases) AS ($is_gate OR $stratified) AND cases = 0;

-- A cell is thin if its variance is that of under five cases of the heaviest kind that could fall in it.
-- One more such case would bring along the unlabelled ones that it stands for.
CREATE MACRO if_thinly_sampled(weight_squares, heaviest) AS
  CASE WHEN weight_squares < 4.5 * heaviest * heaviest THEN heaviest - 1 ELSE 0 END;
-- What a case weighs on which two models may yet differ.
CREATE MACRO flipped_weight(usual, unseen) AS CASE WHEN $stratified THEN GREATEST(usual, unseen) ELSE usual END;
CREATE MACRO stratum_mean_score(stratum_score_sum, stratum_positives, stratum_negatives) AS
  ratio(stratum_score_sum, stratum_positives + stratum_negatives);
-- A sample that finds no such case may well have missed three, which is about two standard errors of this size.
CREATE MACRO variance_of_unseen(one_move) AS POWER(1.5 * one_move, 2);
-- The same three cases, for an interval on the log scale.
CREATE MACRO log_variance_of_unseen(one_move, x) AS POWER(x * LN(1 + 3 * ratio(one_move, x)) / 2, 2);
-- An AUC with one more case of either class, which is ranked at chance.
CREATE MACRO after_unseen_case(area, positives, negatives, unseen_positives, unseen_negatives) AS
  LEAST(
    ratio(area * positives + unseen_positives / 2, positives + unseen_positives),
    ratio(area * negatives + unseen_negatives / 2, negatives + unseen_negatives)
  );
CREATE MACRO greater_move(a, b) AS GREATEST(ABS(COALESCE(a, 0)), ABS(COALESCE(b, 0)));
