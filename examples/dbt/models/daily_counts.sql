{{ config(materialized='incremental') }}
{% if target.type == 'bigquery' %}
  {{ config(incremental_strategy='insert_overwrite', partition_by={'field': 'period', 'data_type': 'date'}) }}
{% elif target.type == 'spark' %}
  {{ config(incremental_strategy='insert_overwrite', partition_by='period', file_format='parquet') }}
{% else %}
  {{ config(incremental_strategy='delete+insert', unique_key='period') }}
{% endif %}

WITH recent AS (
  SELECT * FROM {{ ref('predictions') }}
  WHERE {{ evalsql.to_count(time='day', days=7) }}
),

days AS (
  {{ evalsql.counts('recent', label='churned', by=['region'], time='day', every='day', decimals=4) }}
)

SELECT region, label, score, count, period FROM days
