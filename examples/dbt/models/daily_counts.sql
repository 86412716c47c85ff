{% if target.type == 'spark' %}
  {{ config(incremental_strategy='insert_overwrite', partition_by='period', file_format='parquet') }}
{% else %}
  {{ config(incremental_strategy='delete+insert', unique_key='period') }}
{% endif %}
{{ config(materialized='incremental') }}

-- Labels come up to a week late, so each run counts the last days again, whole.
WITH recent AS (
  SELECT * FROM {{ ref('predictions') }}
  {% if is_incremental() %}
  WHERE day >= (SELECT MAX(period) FROM {{ this }}) - INTERVAL '7' DAY
  {% endif %}
),

days AS (
  {{ evalsql.counts('recent', label='churned', by=['region'], time='day', every='day', decimals=4) }}
)

SELECT region, label, score, count, period FROM days
