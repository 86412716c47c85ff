-- Formulas that are needed more than once. The composer writes each call out in full,
-- so an engine never has to install them.

-- Undefined is NULL. Left alone, engines answer a zero divisor with an error, NULL or infinity.
CREATE MACRO ratio(part, whole) AS part / NULLIF(whole, 0);

CREATE MACRO clip(x, low, high) AS CASE WHEN x < low THEN low WHEN x > high THEN high ELSE x END;

-- Whole counts add up exactly. Under weights, this much is put down to rounding.
CREATE MACRO slack() AS CASE WHEN $weighted THEN 1e-12 ELSE 0 END;

-- What is left of a total, so that a curve ends at exactly (1, 1).
CREATE MACRO rest(total, so_far) AS
  CASE WHEN $weighted AND total - so_far <= total * slack() THEN 0 ELSE total - so_far END;

CREATE MACRO any_row(holds) AS MAX(CASE WHEN holds THEN 1 ELSE 0 END);

-- Not infinite. Several engines have no literal for infinity, so this is the largest double,
-- cut to the 15 digits that Redshift promises.
CREATE MACRO is_bounded(x) AS ABS(x) <= as_double('1.79769313486231e308');

CREATE MACRO machine_epsilon() AS as_double('2.220446049250313e-16');
CREATE MACRO clipped_log(p) AS LN(LEAST(GREATEST(p, machine_epsilon()), 1 - machine_epsilon()));

-- What the input checks would refuse, and one row can show.
CREATE MACRO is_bad_weight() AS evalsql_weight < 0 OR evalsql_weight > 1e50;
CREATE MACRO is_bad_count() AS
  evalsql_count < 0 OR evalsql_count > 1e15
  OR CASE WHEN evalsql_count BETWEEN 0 AND 1e15 THEN evalsql_count <> FLOOR(evalsql_count) END;
CREATE MACRO is_unusual(label) AS label NOT IN (0, -1);
CREATE MACRO row_fault() AS
  CASE
    WHEN $weighted AND is_bad_weight() THEN 1
    WHEN $counted AND is_bad_count() THEN 1
    WHEN $joined AND evalsql_matches > 1 THEN 1
    ELSE 0
  END;

-- Whether a group has a fault, from its marks: see sql/guards/marked_predictions.sql.
CREATE MACRO is_faulty(low, high, positives, negatives) AS
  low < high
  OR ($weighted AND positives + negatives > 0 AND positives + negatives < 1e-50)
  OR ($needs_positives AND positives = 0)
  OR ($needs_both AND low = 0 AND (positives = 0 OR negatives = 0));

CREATE MACRO is_probability(x) AS x BETWEEN 0 AND 1;

-- The default threshold is for a model none of whose groups has a score outside [0, 1].
CREATE MACRO has_default(is_improper) AS MAX(is_improper) OVER (PARTITION BY $model_key) = 0;

CREATE MACRO excluded_share(kept, left_out) AS ratio(as_double(left_out), kept + left_out);

-- A score whose square neither overflows nor underflows, which some engines would refuse.
CREATE MACRO squarable(x) AS CASE WHEN ABS(x) < 1e-20 THEN 0 ELSE clip(x, -1e50, 1e50) END;

-- The models that give scores are numbered before those that give only classes.
CREATE MACRO gives_scores() AS $only_scores OR ($mixed_models AND evalsql_model <= $score_count);

-- A model that gives only classes has the scores 1 and 0, whatever the threshold.
CREATE MACRO is_flagged(score, cutoff) AS score >= CASE WHEN gives_scores() THEN cutoff ELSE 1 END;

-- Inside the steps a higher score is always more positive. This turns one back for display.
CREATE MACRO shown_threshold(score) AS
  CASE WHEN gives_scores() THEN CASE WHEN $lower_is_positive THEN 0 - score ELSE score END END;

CREATE MACRO precision_of(tp, fp) AS ratio(tp, tp + fp);
CREATE MACRO recall_of(tp, fn) AS ratio(tp, tp + fn);
CREATE MACRO fpr_of(fp, tn) AS ratio(fp, fp + tn);
CREATE MACRO f1_of(tp, fp, fn) AS ratio(2 * tp, 2 * tp + fp + fn);
CREATE MACRO youden_of(tp, fp, fn, tn) AS recall_of(tp, fn) - fpr_of(fp, tn);
CREATE MACRO mcc_of(tp, fp, fn, tn) AS
  ratio(tp * tn - fp * fn, SQRT((tp + fp) * (tp + fn)) * SQRT((tn + fp) * (tn + fn)));
CREATE MACRO specificity_of(fp, tn) AS ratio(tn, tn + fp);
CREATE MACRO npv_of(fn, tn) AS ratio(tn, tn + fn);
CREATE MACRO cost_of(fp, fn) AS $cost_fp * fp + $cost_fn * fn;

-- The share of positive-negative pairs that are ranked rightly; `wins` counts a tie as half.
CREATE MACRO auc_of(wins, positives, negatives) AS clip(ratio(wins, positives * negatives), 0, 1);

-- Wilson's bounds for a share p of `size` cases, rearranged to be exactly 0 at 0 and 1 at 1.
CREATE MACRO wilson_pull(p, size, z) AS z * z / 2 + z * SQRT(size * p * (1 - p) + z * z / 4);
CREATE MACRO wilson_low(p, size, z) AS size * p * p / (size * p + wilson_pull(p, size, z));
CREATE MACRO wilson_high(p, size, z) AS
  1 - size * (1 - p) * (1 - p) / (size * (1 - p) + wilson_pull(p, size, z));

-- A row of `cluster_sums` is one cluster, or several `copies` of one case that stands alone.
CREATE MACRO crossed(x, y) AS ratio(x * y, copies);

-- A sum of squares that was found by subtraction. What is lost in its rounding is zero.
CREATE MACRO net_of(gross, deducted) AS
  CASE WHEN gross - deducted <= 1e-12 * gross THEN 0 ELSE gross - deducted END;

-- Under 30 clusters, their variance is corrected for its bias, and Student's t stands in for z.
-- Few engines have that distribution, so this is Wallace's way from t to z, and its inverse.
CREATE MACRO are_few(clusters) AS $clustered AND clusters BETWEEN 2 AND 29;
CREATE MACRO bias_among(clusters) AS
  CASE WHEN $clustered AND clusters < 30 THEN ratio(as_double(clusters), clusters - 1) ELSE 1e0 END;
CREATE MACRO wallace_factor(clusters) AS as_double(8 * clusters - 7) / (8 * clusters - 5);
CREATE MACRO critical_among(clusters, z) AS
  CASE
    WHEN are_few(clusters)
    THEN SQRT((clusters - 1) * (EXP(POWER(z / wallace_factor(clusters), 2) / (clusters - 1)) - 1))
    ELSE z
  END;
CREATE MACRO deviate_among(clusters, t) AS
  CASE
    WHEN are_few(clusters)
    THEN wallace_factor(clusters) * SQRT((clusters - 1) * LN(1 + t * t / (clusters - 1)))
    ELSE t
  END;
-- The same correction to an effective size. It need not go below `least_size`.
CREATE MACRO size_among(clusters, size, least_size) AS
  CASE
    WHEN are_few(clusters) THEN LEAST(
      size,
      GREATEST(size * POWER($z / critical_among(clusters, $z), 2) / bias_among(clusters), least_size)
    )
    ELSE size
  END;

-- One more case that moves a share from p also adds the square of that move to its variance.
CREATE MACRO if_thin(cases, weight) AS CASE WHEN cases < 5 THEN weight ELSE 0 END;
CREATE MACRO size_after_move(p, moved, size) AS
  COALESCE(ratio(moved * (1 - moved), ratio(p * (1 - p), size) + (moved - p) * (moved - p)), size);

-- Newton's rounds write their numbers as doubles, such as 1e0. Spark's analyser gives up after
-- 100 passes, and spends one on each conversion inside a function.
-- Beyond 30 either way this is 0 or 1 to thirteen decimals, and exp could overflow.
CREATE MACRO logistic(x) AS 1e0 / (1e0 + EXP(-LEAST(GREATEST(x, -3e1), 3e1)));
CREATE MACRO logit(p) AS clipped_log(p) - clipped_log(1 - p);
CREATE MACRO residual(p) AS pos - (pos + neg) * p;
CREATE MACRO information(x) AS (pos + neg) * logistic(x) * (1e0 - logistic(x));
CREATE MACRO residual_in(low, high) AS
  CASE WHEN score > low AND score <= high THEN residual(score) ELSE 0 END;

-- A fit starts from a linear discriminant, which scores of exactly 0 or 1 must not sway.
CREATE MACRO tame(x) AS clip(x, LEAST(base_logit, 0) - 6, GREATEST(base_logit, 0) + 6);
CREATE MACRO first_slope() AS
  COALESCE(
    ratio(2 * (pos_mean - neg_mean), net_of(mean_squares, pos_mean * pos_mean + neg_mean * neg_mean)),
    0
  );

-- Newton's step for two unknowns, and the share of it that is safe to take.
CREATE MACRO solved(own_gradient, other_gradient, other_curvature) AS
  CASE
    WHEN h00 * h11 - h01 * h01 > 1e-12 * h00 * h11
    THEN (own_gradient * other_curvature - other_gradient * h01) / (h00 * h11 - h01 * h01)
  END;
CREATE MACRO height_step() AS solved(g0, g1, h11);
CREATE MACRO slope_step() AS solved(g1, g0, h00);
CREATE MACRO damping() AS
  GREATEST(1e0, ABS(height_step()) / 2e0, ABS(slope_step()) / (1e-1 + 7e-1 * ABS(old_slope)));
CREATE MACRO shift_step() AS CASE WHEN shift_curvature > 0e0 THEN shift_gradient / shift_curvature END;

-- Both normal tails beyond z, where u is tail_point(z). Few engines have erfc, so this is a
-- Chebyshev fit in u, with a relative error under 1e-10. Past 37, exp would underflow.
CREATE MACRO tail_point(z) AS 10 / (5 + ABS(z)) - 1;
CREATE MACRO both_tails(z, u) AS
  CASE
    WHEN ABS(z) > 37 THEN 0
    ELSE (u + 1) / 2 * EXP(0 - z * z / 2) * (
      3.0767721989474e-01 + u * (2.6615300104188e-01 + u * (1.9812224704745e-01
      + u * (1.2541326798136e-01 + u * (6.6008132154885e-02 + u * (2.7647386930124e-02
      + u * (8.3181527590925e-03 + u * (1.1977228050126e-03 + u * (-3.1971852973737e-04
      + u * (-2.1892387774486e-04 + u * (-2.2332183822058e-05 + u * (2.1057160120627e-05
      + u * (4.8056392452524e-06 - u * 2.0188029861143e-06))))))))))))
    )
  END;

-- Both infinities together have no mean.
CREATE MACRO mean_of(total, mass, low, high) AS
  CASE WHEN is_bounded(low) OR is_bounded(high) OR low = high THEN ratio(total, mass) END;

-- One bin's part of the population stability index. An empty bin counts as a small one.
CREATE MACRO psi_of(a, b) AS (GREATEST(a, 1e-4) - GREATEST(b, 1e-4)) * LN(GREATEST(a, 1e-4) / GREATEST(b, 1e-4));
CREATE MACRO of_baseline(x) AS CASE WHEN evalsql_side = 1 THEN x END;
CREATE MACRO of_others(x) AS CASE WHEN evalsql_side = 0 THEN x END;
CREATE MACRO baseline_part(x) AS CASE WHEN evalsql_side = 1 THEN x ELSE 0 END;

-- One class's share of DeLong's variance: the sample variance of its placements over its size.
CREATE MACRO variance_of_mean(mean_square, mean, size) AS
  CASE WHEN size > 1 THEN net_of(mean_square, mean * mean) / (size - 1) END;

-- The bin of a score with `ahead` of `total` before it, so that ties are never split.
CREATE MACRO quantile_bin(ahead, total) AS
  LEAST($bins, 1 + FLOOR($bins * ahead / NULLIF(total, 0) + $bins * slack()));

-- Thinning cuts the path from (0, 0) to (1, 1) into equal stretches and keeps the first point
-- past each cut, and the last point. It needs no pass over the curve of its own.
CREATE MACRO progress(tpr, fpr) AS (COALESCE(tpr, fpr) + COALESCE(fpr, tpr)) / 2;
CREATE MACRO stretch(tp, fp) AS
  LEAST(
    $max_points - 2,
    FLOOR(($max_points - 1) * progress(ratio(tp, positives), ratio(fp, negatives)) + 1e-9)
  );
CREATE MACRO survives_thinning() AS point = points OR stretch(tp, fp) > stretch(tp - pos, fp - neg);

-- Several classes. See sql/classes/class_slots.sql for what each slot holds.
CREATE MACRO in_slots(low, high, x) AS CASE WHEN evalsql_slot BETWEEN low AND high THEN x END;
CREATE MACRO if_decided(x) AS CASE WHEN evalsql_slot = -1 THEN x END;
CREATE MACRO if_listed(x) AS CASE WHEN evalsql_slot = -1 AND class_place IS NOT NULL THEN x END;
CREATE MACRO if_ranked(x) AS in_slots(1, $most_classes, x);

-- For sql/classes/respelled_names.sql.
CREATE MACRO with_commas(x) AS REPLACE(REPLACE(x, ';', ','), '|', ',');
CREATE MACRO before_comma(x) AS
  CASE WHEN STRPOS(x, ',') > 0 THEN SUBSTRING(x, 1, GREATEST(STRPOS(x, ','), 1) - 1) ELSE x END;
CREATE MACRO after_comma(x) AS SUBSTRING(x, STRPOS(x, ',') + 1);
-- Beside a range such as (10, 20], the name [0, 10] is a range too.
CREATE MACRO is_list(x) AS
  x IN ('[]', '{}') OR x LIKE '{%,%}' OR (x LIKE '[%,%]' AND ranges = 0);
CREATE MACRO joins_classes(of_side) AS
  COUNT(CASE WHEN side = of_side AND piece > 0 AND names_class = 1 THEN as_named END) = 2;
CREATE MACRO is_no_number() AS worded_labels = 0 AND class_word = 'none';
CREATE MACRO is_stray() AS
  piece = 0 AND spelling IS NOT NULL AND as_labelled IS NULL AND NOT is_no_number();

-- A mean over the classes for which x is defined, each alike or by its positives.
CREATE MACRO macro_mean(x) AS AVG(x) OVER (PARTITION BY $groups);
CREATE MACRO weighted_mean(x) AS
  COALESCE(
    ratio(
      SUM(x * positives) OVER (PARTITION BY $groups),
      SUM(CASE WHEN x IS NOT NULL THEN positives END) OVER (PARTITION BY $groups)
    ),
    macro_mean(x)
  );
