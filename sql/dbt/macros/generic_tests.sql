{% test gate(model, require=none, threshold=none) %}
  {#- The outer join leaves one row of NULLs for an empty table, which fails like any other NULL. #}
SELECT evalsql_checked.*
FROM (SELECT 1 AS evalsql_one) AS evalsql_anchor
LEFT JOIN (
  SELECT *, 1 AS evalsql_found
  FROM ({{ evalsql.check(model, require=require, threshold=threshold, **kwargs) }}) AS evalsql_result
) AS evalsql_checked ON evalsql_one = evalsql_found
WHERE passed IS NULL OR NOT passed
{% endtest %}

{% test valid_predictions(
  model, label='label', score=none, prediction=none, positive=none, negative=none,
  one_vs_rest=false, weight=none, count=none, labels=none, on=none, unlabelled=none,
  confidence=none, column=none, classes=none
) %}
  {%- set options = evalsql._for_dbt_known_options({
    'label': label, 'score': score, 'prediction': prediction, 'positive': positive, 'negative': negative,
    'one_vs_rest': one_vs_rest, 'weight': weight, 'count': count, 'labels': labels, 'on': on,
    'unlabelled': unlabelled, 'confidence': confidence, 'column': column, 'classes': classes,
  }, kwargs) -%}
  {{ evalsql._for_dbt_model_sql(model, evalsql._guard_valid_predictions(options), options, evalsql._dialect()) }}
{% endtest %}
