{% test gate(model, require=none, threshold=none, command='check', model_column=none) %}
  {%- if not require %}{{ evalsql._refuse("gate needs --require, such as 'auc >= 0.8'.") }}{% endif %}
  {%- set given = dict(kwargs, require=require, **({} if threshold is none else {'threshold': threshold})) %}
  {#- dbt keeps the name `model` for the relation that is tested. #}
  {%- set given = dict(given, **({} if model_column is none else {'model': model_column})) %}
  {#- The outer join leaves one row of NULLs for an empty result, which fails like any other NULL. #}
SELECT evalsql_checked.*
FROM (SELECT 1 AS evalsql_one) AS evalsql_anchor
LEFT JOIN (
  {{ evalsql._command(command, model, given) }}
) AS evalsql_checked ON evalsql_one = CASE WHEN evalsql_checked.passed IS NULL THEN 0 ELSE 1 END
WHERE evalsql_checked.passed IS NULL OR NOT evalsql_checked.passed
{% endtest %}

{% test valid_predictions(
  model, label='label', score=none, prediction=none, positive=none, negative=none,
  one_vs_rest=false, weight=none, count=none, labels=none, on=none, unlabelled=none,
  confidence=none, column=none, classes=none, by=none
) %}
  {%- set options = evalsql._for_dbt_known_options({
    'label': label, 'score': score, 'prediction': prediction, 'positive': positive, 'negative': negative,
    'one_vs_rest': one_vs_rest, 'weight': weight, 'count': count, 'labels': labels, 'on': on,
    'unlabelled': unlabelled, 'confidence': confidence, 'column': column, 'classes': classes, 'by': by,
  }, kwargs) -%}
  {{ evalsql._for_dbt_model_sql(model, evalsql._for_dbt_valid_predictions(options), options, evalsql._dialect()) }}
{% endtest %}
