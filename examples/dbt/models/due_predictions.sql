{{ config(materialized='view') }}

SELECT predictions.*, outcomes.label
FROM {{ ref('predictions') }} AS predictions
LEFT JOIN {{ ref('outcomes') }} AS outcomes ON outcomes.request_id = predictions.request_id
WHERE predictions.scored_at < '{{ cut_off().isoformat() }}'
