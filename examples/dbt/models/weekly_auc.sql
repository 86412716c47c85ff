{{ config(materialized='view') }}

{{ evalsql.auc(ref('due_counts'), count='count', by=['model_version'], time='period', every='week', ci=true) }}
