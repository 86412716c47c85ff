{# The local midnight before which every label is due. A label can take a week. #}
{% macro cut_off() %}
  {% set zone = modules.pytz.timezone('Europe/Berlin') %}
  {% set today = var('today', run_started_at.astimezone(zone).strftime('%Y-%m-%d')) | string %}
  {% set midnight = modules.datetime.datetime.strptime(today, '%Y-%m-%d') %}
  {{ return(zone.localize(midnight - modules.datetime.timedelta(days=7))) }}
{% endmacro %}

{# The first day of the latest month that has a day before the cut-off, or of a month before that. #}
{% macro month_start(months_back=0) %}
  {% set last_day = cut_off() - modules.datetime.timedelta(days=1) %}
  {% set months = last_day.year * 12 + last_day.month - 1 - months_back %}
  {{ return("DATE '" ~ modules.datetime.date(months // 12, months % 12 + 1, 1).isoformat() ~ "'") }}
{% endmacro %}
