{{ config(materialized='table') }}

{{ evalsql.summary(ref('due_predictions'), label='label', score='score', positive=1, by=['model_version', 'country']) }}
