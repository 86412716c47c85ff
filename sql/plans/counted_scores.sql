-- The rows of counted_cases, which has one for each score already, and a few with no score.
--
-- Replaces: score_counts
-- Valid when: equal_weights, one_model, may_merge, counts_first, summed, exact_scores, shared_cutoffs
-- Faster when: always
SELECT * FROM cases
