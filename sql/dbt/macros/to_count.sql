{% macro to_count(time, days=7, pending=true) %}
  {% set stored = this if is_incremental() else none %}
  {{ return(evalsql._for_dbt_to_count(stored, time, days, pending, evalsql._dialect())) }}
{% endmacro %}
