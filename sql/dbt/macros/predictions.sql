{# The first step, which turns the user's columns into the private ones that all other steps read. #}

{# A column of classes, read as the type that the spelling of `positive` gives. #}
{% macro _classes(name, a) %}
  {% set column = evalsql._name(name) %}
  {% set named = [1 if a.positive is none else a.positive] + evalsql._as_list(a.negative) %}
  {% set words = named | map('lower') | map('trim') | list %}
  {% set is_boolean = not words | reject('in', ['true', 'false']) | list %}
  {% if is_boolean %}
    {% set value, is_given = column, column ~ ' IS NOT NULL' %}
  {% elif modules.re.fullmatch('([-+]?[0-9]+([.][0-9]*)?,?)+', words | join(',')) %}
    {% set value, is_given = evalsql._as_double(column), evalsql._holds_number(column) %}
  {% else %}
    {% set missing, texts = [], [] %}
    {% for word in evalsql._catalog().missing if word not in words %}{% do missing.append(evalsql._text(word)) %}{% endfor %}
    {% for each in named %}{% do texts.append(evalsql._word_in(evalsql._text(each))) %}{% endfor %}
    {% set value, words = evalsql._word_in(column), texts %}
    {% set is_given = value ~ ' NOT IN (' ~ missing | join(', ') ~ ')' %}
  {% endif %}
  {% set is_negative = '(' ~ is_given ~ ')' ~ (' AND ' ~ value ~ ' = ' ~ words[1] if words[1:] else '') %}
  {{ return({
    'outcome': 'CASE WHEN ' ~ value ~ ' = ' ~ words[0] ~ ' THEN 1 WHEN ' ~ is_negative ~ ' THEN 0 END',
    'other': 'CASE WHEN ' ~ value ~ ' <> ' ~ words[0] ~ ' AND (' ~ is_given ~ ') THEN ' ~ (0 if is_boolean else value) ~ ' END',
  }) }}
{% endmacro %}

{% macro _predictions(relation, a, command) %}
  {%- set paired = command == 'compare' -%}
  {%- set models = a.models[1:] if paired else a.models -%}
  {%- set sign = '0 - ' if a.lower_is_positive and command != 'calibration' else '' -%}
  {%- set scores, others = [], [] -%}
  {%- for name in a.score -%}
    {%- set column = evalsql._name(name) -%}
    {#- Where no score is shown or meets a threshold, a float32 may simply be widened. -#}
    {%- do scores.append(sign ~ (evalsql._number_in(column) if command in ['auc', 'compare'] else evalsql._printed_number_in(column))) -%}
    {%- do others.append('NULL') -%}
  {%- endfor -%}
  {%- for name in a.prediction -%}
    {%- set classes = evalsql._classes(name, a) -%}
    {%- do scores.append(evalsql._as_double(classes.outcome)) -%}
    {%- do others.append(classes.other) -%}
  {%- endfor -%}
  {%- set number = 'evalsql_each_model' if models[1:] else '1' -%}
  {%- set rival = evalsql._by_number(number, scores[1:]) if paired else evalsql._double(none) -%}
  {%- set labels = evalsql._classes(a.label, a) -%}
  {%- set time = evalsql._name(a.time or 'none') -%}
  {%- set periods = {
    'day': evalsql._day_of(time), 'week': evalsql._week_of(time), 'month': evalsql._month_of(time),
    'quarter': evalsql._quarter_of(time), 'year': evalsql._year_of(time),
  } -%}
evalsql_predictions AS (
  SELECT
    {%- for name in a.by %}
    {{ evalsql._key_in(evalsql._name(name)) }} AS evalsql_key_{{ loop.index }},
    {%- endfor %}
    {%- if a.time %}
    {{ periods[a.every] }} AS evalsql_key_{{ a.by | length + 1 }},
    {%- endif %}
    {{ number }} AS evalsql_model,
    {{ number }} AS evalsql_number,
    {{ labels.outcome }} AS evalsql_label,
    {{ 'CASE WHEN ' ~ rival ~ ' IS NOT NULL THEN ' ~ scores[0] ~ ' END' if paired else evalsql._by_number(number, scores) }} AS evalsql_score,
    {{ rival }} AS evalsql_rival,
    {%- for name in ['weight', 'count'] %}
    {{ evalsql._number_in(evalsql._name(a[name])) if a[name] else evalsql._double(1) }} AS evalsql_{{ name }},
    {%- endfor %}
    {{ labels.other }} AS evalsql_other_label,
    {{ evalsql._by_number(number, others) if a.prediction else labels.other }} AS evalsql_other_prediction
  FROM {{ relation }}
  {%- if models[1:] %}
  CROSS JOIN {{ evalsql._numbers('evalsql_each_model', models | length) }}
  {%- endif %}
  {%- if a.where %}
  WHERE ({{ a.where | join('\n  ) AND (') }}
  )
  {%- endif %}
)
{%- endmacro %}

{# A table of the numbers from 1 to `last`. Spark 4 fails on a union that is read twice. #}
{% macro _numbers(column, last) -%}
  {%- if target.type in ['spark', 'databricks', 'trino', 'athena'] -%}
    (VALUES ({{ range(1, last + 1) | join('), (') }})) AS {{ column }}s ({{ column }})
  {%- else -%}
    ({% for n in range(1, last + 1) %}{{ ' UNION ALL ' if n > 1 }}SELECT {{ n }} AS {{ column }}{% endfor %}) AS {{ column }}s
  {%- endif -%}
{%- endmacro %}

{# The columns of the `faults` step that apply, each with what it means. #}
{% macro _faults(a, command) %}
  {% set two_classes = a.negative is none and not a.one_vs_rest %}
  {% set is_unusual = a.positive is not none and a.positive | lower | trim not in evalsql._catalog().usual_labels %}
  {% set faults = {} %}
  {% for fault, applies, meaning in [
    ('third_label', two_classes, 'There are two or more labels besides the positive one.'),
    ('unusual_label', a.positive is none, 'A label is not 1, 0 or -1. Give positive.'),
    ('unknown_positive', a.one_vs_rest or (two_classes and is_unusual), 'No row has the positive label.'),
    ('unknown_class', a.negative is not none, 'There are other labels, and no row has the positive or the negative one.'),
    ('third_prediction', two_classes and a.prediction, 'Some predicted classes are not among the labels.'),
    ('unknown_predictions', a.one_vs_rest and a.prediction, 'No prediction is the positive class, and none is right.'),
    ('bad_weight', a.weight, 'A weight is negative, or the largest is not between 1e-50 and 1e50.'),
    ('bad_count', a['count'], 'A count is negative, above 1e15 or not whole.'),
    ('not_probability', command == 'calibration' and not a.quantile, 'A score is outside [0, 1].'),
  ] if applies %}
    {% do faults.update({fault: meaning}) %}
  {% endfor %}
  {{ return(faults) }}
{% endmacro %}
