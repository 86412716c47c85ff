{% macro to_count(time, days=7, pending=true, timezone=none) %}
  {% set stored = this if is_incremental() else none %}
  {% do evalsql._for_dbt_refuse_two_zones(model.get('raw_code', '') if model is defined else '') %}
  {{ return(evalsql._for_dbt_to_count(stored, time, days, pending, timezone, evalsql._dialect())) }}
{% endmacro %}
