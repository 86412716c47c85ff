-- The segments of the ROC curve with the cases left unmerged, so that each keeps its cluster.
-- Tied cases share a segment. `rise` is the row's own positive weight, and `run` the negative weight of the whole tie.
WITH tied AS (
  SELECT
    *,
    SUM(pos) OVER same_score AS tied_pos,
    SUM(neg) OVER same_score AS run,
    MAX(tp) OVER same_score AS pos_reached,
    MAX(fp) OVER same_score AS neg_reached
  FROM running_counts
  WINDOW same_score AS (PARTITION BY $keys, $tie)
)

SELECT
  *,
  pos AS rise,
  CASE WHEN pos > 0 THEN neg_reached - run / 2 ELSE pos_reached - tied_pos / 2 END AS placement,
  positives AS all_pos,
  negatives AS all_neg
FROM tied
