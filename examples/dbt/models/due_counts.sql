{{ config(materialized='view') }}

SELECT * FROM {{ ref('daily_counts') }}
WHERE period < DATE '{{ cut_off().strftime("%Y-%m-%d") }}'
