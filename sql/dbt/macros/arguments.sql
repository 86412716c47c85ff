{# Checks a macro's arguments. A bad one is a compile error that names it. #}

{% macro _refuse(message) %}
  {{ exceptions.raise_compiler_error('evalsql: ' ~ message) }}
{% endmacro %}

{% macro _as_list(value) %}
  {% if value is none %}{{ return([]) }}{% endif %}
  {{ return(value | list if value is sequence and value is not string else [value]) }}
{% endmacro %}

{% macro _check_number(name, value, low=-1e308, high=1e308, whole=false) %}
  {% if value is not number or value is boolean or not low <= value <= high or (whole and value != value | int) %}
    {% set span = ' from ' ~ low ~ ' to ' ~ high if high < 1e308 else ' of at least 0' if low == 0 else '' %}
    {{ evalsql._refuse('`' ~ name ~ '` takes a ' ~ ('whole ' if whole else '') ~ 'number' ~ span ~ ', not ' ~ value ~ '.') }}
  {% endif %}
{% endmacro %}

{# The shared arguments, with those that repeat as lists. #}
{% macro _shared_arguments(given, unknown) %}
  {% for name in unknown %}
    {{ evalsql._refuse('unknown argument `' ~ name ~ '`. The arguments are ' ~ given | join(', ') ~ '.') }}
  {% endfor %}
  {% set a = dict(given) %}
  {% for name in ['score', 'prediction', 'by', 'where', 'threshold', 'require'] %}
    {% do a.update({name: evalsql._as_list(given.get(name))}) %}
  {% endfor %}
  {% if not a.score and not a.prediction %}{% do a.update(score=['score']) %}{% endif %}
  {% do a.update(models=a.score + a.prediction) %}

  {% for name in ['label', 'score', 'prediction', 'weight', 'count', 'by', 'time', 'where'] %}
    {% set texts = a[name] if name in ['score', 'prediction', 'by', 'where'] else [a[name]] %}
    {% for text in texts if (text is not none or name == 'label') and (text is not string or not text) %}
      {{ evalsql._refuse('`' ~ name ~ '` takes ' ~ ('SQL' if name == 'where' else 'the name of a column') ~ ', not ' ~ text ~ '.') }}
    {% endfor %}
    {% if name != 'where' and texts | unique(case_sensitive=true) | list | length < texts | length %}
      {{ evalsql._refuse('`' ~ name ~ '` names a column twice.') }}
    {% endif %}
  {% endfor %}
  {% for name in ['one_vs_rest', 'lower_is_positive', 'ci', 'quantile'] if a.get(name, false) is not boolean %}
    {{ evalsql._refuse('`' ~ name ~ '` takes true or false, not ' ~ a[name] ~ '.') }}
  {% endfor %}
  {% for name in ['positive', 'negative'] if a[name] is sequence and a[name] is not string %}
    {{ evalsql._refuse('`' ~ name ~ '` takes one label.') }}
  {% endfor %}

  {% set periods = evalsql._catalog().periods %}
  {% if (a.time is none) != (a.every is none) or a.every not in [none] + periods %}
    {{ evalsql._refuse('`time` and `every` go together; `every` is one of ' ~ periods | join(', ') ~ '.') }}
  {% elif a.positive is none and (a.one_vs_rest or a.negative is not none) %}
    {{ evalsql._refuse('`one_vs_rest` and `negative` need `positive`.') }}
  {% elif a.negative is not none and (a.one_vs_rest or a.negative | lower == a.positive | lower) %}
    {{ evalsql._refuse('`negative` must differ from `positive`, and does not go with `one_vs_rest`.') }}
  {% elif a.lower_is_positive and not a.score %}
    {{ evalsql._refuse('`lower_is_positive` is for `score`, not for `prediction`.') }}
  {% elif a.level is not number or not 0 < a.level <= 0.999999 %}
    {{ evalsql._refuse('`level` takes a number above 0 and at most 0.999999, not ' ~ a.level ~ '.') }}
  {% endif %}
  {{ return(a) }}
{% endmacro %}

{% macro _check_own_arguments(command, a) %}
  {% set catalog = evalsql._catalog() %}
  {% if a.prediction and command in ['threshold', 'compare', 'calibration', 'lift'] %}
    {{ evalsql._refuse(command ~ ' needs `score`. A `prediction` has no scores to rank.') }}
  {% elif command == 'compare' and a.score | length < 2 %}
    {{ evalsql._refuse('compare needs a list of two or more columns as `score`.') }}
  {% elif command == 'check' and not a.require %}
    {{ evalsql._refuse('`require` takes a requirement such as "auc >= 0.8", or a list of them.') }}
  {% elif a.threshold and not a.score %}
    {{ evalsql._refuse('`threshold` is for `score`. With `prediction` the classes are given.') }}
  {% elif a.threshold | length > (catalog.max_thresholds if command == 'metrics' else 1) %}
    {{ evalsql._refuse('`threshold` takes one number, or up to ' ~ catalog.max_thresholds ~ ' in metrics.') }}
  {% elif command == 'auc' and a.max_fpr == 0 %}
    {{ evalsql._refuse('`max_fpr` must be above 0.') }}
  {% elif a.get('maximize') not in [none] + catalog.goals %}
    {{ evalsql._refuse('`maximize` takes ' ~ catalog.goals | join(', ') ~ ', not ' ~ a.maximize ~ '.') }}
  {% endif %}

  {% for each in a.threshold %}{% do evalsql._check_number('threshold', each) %}{% endfor %}
  {% set limits = {
    'max_fpr': [0, 1], 'min_recall': [0, 1], 'min_precision': [0, 1],
    'budget': [0], 'cost_fp': [0], 'cost_fn': [0],
    'max_points': [2, catalog.max_points, true],
    'bins': [1, catalog.max_auc_bins if command == 'auc' else catalog.max_bins, true],
  } %}
  {% for name, limit in limits.items() if a.get(name) is not none or (name == 'bins' and command in ['calibration', 'lift']) %}
    {% do evalsql._check_number(name, a[name], *limit) %}
  {% endfor %}
{% endmacro %}

{# The one rule of `threshold`, and its bound. #}
{% macro _rule(a) %}
  {% set given = [] %}
  {% for name in ['max_fpr', 'min_recall', 'min_precision', 'budget', 'maximize', 'cost_fp', 'cost_fn'] if a[name] is not none %}
    {% do given.append(name) %}
  {% endfor %}
  {% if given == ['cost_fp', 'cost_fn'] and a.cost_fp + a.cost_fn > 0 %}
    {{ return(['cost', 0]) }}
  {% elif given | length != 1 or given[0].startswith('cost') %}
    {{ evalsql._refuse('give one rule: `max_fpr`, `min_recall`, `min_precision`, `budget`, `maximize`, or both `cost_fp` and `cost_fn`.') }}
  {% endif %}
  {{ return([a.maximize, 0] if a.maximize else [given[0], a[given[0]]]) }}
{% endmacro %}

{% macro _requirements(texts) %}
  {% set catalog = evalsql._catalog() %}
  {% set found = [] %}
  {% for text in texts %}
    {% set match = modules.re.match(catalog.requirement_pattern, text | string) %}
    {% if not match or match.group(1) | lower not in catalog.columns.summary %}
      {{ evalsql._refuse('`require` cannot take "' ~ text ~ '". Write it like "auc >= 0.8", with one of ' ~ catalog.columns.summary | join(', ') ~ '.') }}
    {% endif %}
    {% do found.append({
      'text': text | trim,
      'metric': match.group(1) | lower,
      'comparison': match.group(2) | replace('==', '='),
      'bound': match.group(3) | float,
    }) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
