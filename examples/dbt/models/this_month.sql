{{ config(materialized='table') }}

{{ evalsql.metrics(
  ref('due_counts'), count='count', by=['model_version', 'country'], metric=['tp', 'fp', 'recall', 'fpr'],
  thresholds=ref('last_months_thresholds'), where='period >= ' ~ month_start()
) }}
