{# Python's built-ins, where those of Jinja or of dbt 2 mean something else. See tools/jinja_forms.py. #}

{# Jinja reads a word as 0, and dbt 2 takes neither spaces nor underscores. #}
{% macro _py_digits(text, pattern) %}
  {% set digits = modules.re.sub('(?<=\\d)_(?=\\d)', '', text.strip().lower()) %}
  {% if not evalsql._py_match('[-+]?(' ~ pattern ~ ')', digits, whole=true) %}
    {{ evalsql._refuse("'" ~ text ~ "' is not a number.") }}
  {% endif %}
  {{ return(digits) }}
{% endmacro %}

{% macro _py_float(value) %}
  {% set pattern = '(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?|inf|infinity' %}
  {{ return((evalsql._py_digits(value, pattern) if value is string else value) | float) }}
{% endmacro %}

{% macro _py_int(value) %}
  {{ return((evalsql._py_digits(value, '\\d+') if value is string else value) | int) }}
{% endmacro %}

{# dbt 2 writes every float without an exponent. #}
{% macro _py_str(value) %}
  {% set text = value | string %}
  {% if value is not float %}{{ return(text) }}{% endif %}
  {% set long = evalsql._py_match('(-?)(?:0\\.(0{4,})([1-9]\\d*)|(\\d{17,})\\.0)', text, whole=true) %}
  {% if not long %}{{ return(text.lower()) }}{% endif %}
  {% set digits = (long[3] or long[4]).rstrip('0') %}
  {% set power = (long[2] | length) + 1 if long[2] else (long[4] | length) - 1 %}
  {% set exponent = ('e-' if long[2] else 'e+') ~ ('0' if power < 10 else '') ~ power %}
  {{ return(long[1] ~ (digits[0] ~ '.' ~ digits[1:]).rstrip('.') ~ exponent) }}
{% endmacro %}

{% macro _py_thousands(text) %}
  {% set parts = text.partition('.') %}
  {{ return(modules.re.sub('(?<=\\d)(?=(\\d{3})+(?!\\d))', ',', parts[0]) ~ parts[1] ~ parts[2]) }}
{% endmacro %}

{# dbt 2 only lowers the letters. #}
{% macro _py_casefold(text) %}
  {% if not modules.re.search('[^ -~]', text) %}{{ return(text.lower()) }}{% endif %}
  {% set folds = evalsql._py_folds() %}
  {% set letters = [] %}
  {% for letter in text.lower() %}{% do letters.append(folds.get(letter, letter)) %}{% endfor %}
  {{ return(''.join(letters)) }}
{% endmacro %}

{% macro _py_removeprefix(text, prefix) %}
  {{ return(text[(prefix | length):] if text.startswith(prefix) else text) }}
{% endmacro %}

{% macro _py_removesuffix(text, suffix) %}
  {{ return(text[:(text | length) - (suffix | length)] if text.endswith(suffix) else text) }}
{% endmacro %}

{# In dbt 2 a remainder need not have the divisor's sign. #}
{% macro _py_mod(a, b) %}
  {% set rest = a % b %}
  {{ return(rest + b if rest != 0 and (rest < 0) != (b < 0) else rest) }}
{% endmacro %}

{% macro _py_floordiv(a, b) %}
  {% set multiple = a - evalsql._py_mod(a, b) %}
  {{ return((multiple / b) | round if multiple is float else multiple // b) }}
{% endmacro %}

{# dbt 2 does not add up booleans. #}
{% macro _py_sum(items) %}
  {% set so_far = namespace(total=0) %}
  {% for item in items %}{% set so_far.total = so_far.total + item %}{% endfor %}
  {{ return(so_far.total) }}
{% endmacro %}

{% macro _py_enumerate(items, start) %}
  {% set all = items | list %}
  {{ return(zip(range(start, start + (all | length)), all) | list) }}
{% endmacro %}

{% macro _py_in_order(keywords, names) %}
  {% set ordered = {} %}
  {% for name in names if name in keywords %}{% do ordered.update({name: keywords[name]}) %}{% endfor %}
  {{ return(ordered) }}
{% endmacro %}

{# The keys of a dict, which compare in any order. #}
{% macro _py_set(items) %}
  {% set members = {} %}
  {% for item in items | unique(case_sensitive=true) %}{% do members.update({item: true}) %}{% endfor %}
  {{ return(members) }}
{% endmacro %}

{# '[]' for a list and '()' for a tuple, which no test of Jinja's tells apart. #}
{% macro _py_brackets(value) %}
  {% if value is not sequence or value is string or value is mapping %}{{ return('') }}{% endif %}
  {{ return('()' if (value | string).startswith('(') else '[]') }}
{% endmacro %}

{# `+=` changes a list in place, under all its names. #}
{% macro _py_added(total, more) %}
  {% if evalsql._py_brackets(total) != '[]' %}{{ return(total + more) }}{% endif %}
  {% do total.extend(more | list) %}
  {{ return(total) }}
{% endmacro %}

{# A match is a list: the whole, then each group. Only `search` gives the same groups in dbt 2. #}
{% macro _py_search(pattern, text) %}
  {% set found = modules.re.search(pattern, text) %}
  {{ return([found.group(0)] + (found.groups() | list) if found else none) }}
{% endmacro %}

{# Flags such as (?s) have to stay at the start. #}
{% macro _py_wrapped(before, pattern, after) %}
  {% set flags = modules.re.search('^(\\(\\?[a-z]+\\))?', pattern).group(0) %}
  {{ return(flags ~ before ~ pattern[(flags | length):] ~ after) }}
{% endmacro %}

{% macro _py_match(pattern, text, whole=false) %}
  {% set anchored = evalsql._py_wrapped('\\A(?:', pattern, ')(?![\\s\\S])' if whole else ')') %}
  {{ return(evalsql._py_search(anchored, text)) }}
{% endmacro %}

{# dbt 2's own gives no text for a group that takes no part. #}
{% macro _py_findall(pattern, text) %}
  {% set groups = modules.re.search(pattern ~ '|', '').groups() | length %}
  {% set pieces = modules.re.split(evalsql._py_wrapped('(', pattern, ')'), text) | list %}
  {% if groups == 0 %}{{ return(pieces[1::2] | list) }}{% endif %}
  {% set columns = [] %}
  {% for group in range(groups) %}
    {% set column = [] %}
    {% for piece in pieces[group + 2::groups + 2] %}{% do column.append(piece or '') %}{% endfor %}
    {% do columns.append(column) %}
  {% endfor %}
  {{ return(columns[0] if groups == 1 else zip(*columns) | list) }}
{% endmacro %}
