{{ config(materialized='table') }}

{{ evalsql.summary(ref('daily_counts'), count='count', by=['region'], time='period', every='month') }}
