{{ config(materialized='table') }}

{{ evalsql.summary(ref('due_counts'), count='count', by=['model_version'], time='period', every='month') }}
