{# The few things that the generated macros need, and that Python gets from its libraries. #}

{# Messages name flags. Here those are arguments. #}
{% macro _worded(message) %}
  {% set said = namespace(text=message) %}
  {% for flag in modules.re.findall("(?<![\\w'])--[a-z][a-z-]*", message) | sort | reverse %}
    {% set said.text = said.text | replace(flag, '`' ~ flag[2:] | replace('-', '_') ~ '`') %}
  {% endfor %}
  {{ return('evalsql: ' ~ said.text) }}
{% endmacro %}

{% macro _refuse(message) %}{{ exceptions.raise_compiler_error(evalsql._worded(message)) }}{% endmacro %}

{% macro _warn(message) %}
  {% if execute %}{% do exceptions.warn(evalsql._worded(message)) %}{% endif %}
{% endmacro %}

{% macro _shown(value) %}{{ return("'" ~ value ~ "'") }}{% endmacro %}

{# For a spelling suggestion, and for the check of the templates, which Python's tests have made. #}
{% macro _nothing() %}{% do varargs %}{{ return('') }}{% endmacro %}

{# The z that a confidence level stands for: Newton's method on the normal distribution's series. #}
{% macro _z(level) %}
  {% if level > 0.999999 %}{{ evalsql._refuse('--level takes at most 0.999999 in dbt.') }}{% endif %}
  {% set at = namespace(z=0.0, term=0.0, sum=0.0) %}
  {% for _ in range(24) %}
    {% set at.term = at.z %}
    {% set at.sum = at.z %}
    {% for k in range(1, 80) %}
      {% set at.term = at.term * at.z * at.z / (2 * k + 1) %}
      {% set at.sum = at.sum + at.term %}
    {% endfor %}
    {% set density = 0.3989422804014327 / 2.718281828459045 ** (at.z * at.z / 2) %}
    {% set at.z = at.z + level / 2 / density - at.sum %}
  {% endfor %}
  {{ return(at.z) }}
{% endmacro %}

{# A CTE has no columns to look up, and while dbt parses there is no database. #}
{% macro _columns_in(relation) %}
  {% if not execute or relation is none or relation is string or relation.is_cte %}{{ return([]) }}{% endif %}
  {{ return(adapter.get_columns_in_relation(relation) | map(attribute='name') | list) }}
{% endmacro %}

{% macro _inputs_of(template) %}{{ return(evalsql._templates()[template].inputs) }}{% endmacro %}

{% macro _comment_on(template) %}{{ return(evalsql._templates()[template].comment) }}{% endmacro %}

{% macro _selects_of(dialect, template, part, needed, switches) %}
  {% set selects = [] %}
  {% for select in evalsql._step('_step_' ~ template ~ '_' ~ part, switches) %}
    {% set columns = {} %}
    {% for name in evalsql._steps_kept(select.columns | list, needed) %}
      {% do columns.update({name: select.columns[name]}) %}
    {% endfor %}
    {% do selects.append({'columns': columns, 'rest': select.rest}) %}
  {% endfor %}
  {{ return(selects) }}
{% endmacro %}
