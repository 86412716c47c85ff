{{ config(materialized='view') }}

{{ evalsql.auc(ref('daily_counts'), count='count', time='period', every='week', ci=true) }}
