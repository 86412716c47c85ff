{{ config(materialized='table') }}

{{ evalsql.threshold(
  ref('due_counts'), count='count', by=['model_version', 'country'], max_fpr=0.1,
  where=['period >= ' ~ month_start(months_back=1), 'period < ' ~ month_start()]
) }}
