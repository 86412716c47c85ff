version: 2
models:
  - name: due_predictions
    description: The predictions whose labels are due, with those labels.
    data_tests:
      - evalsql.valid_predictions:
          arguments:
            label: label
      - evalsql.gate:
          name: each_country_is_served_well
          arguments:
            by: [model_version, country]
            require: ["auc >= 0.7", "n >= 100", "excluded_rate < 0.05"]
      - evalsql.gate:
          name: the_challenger_is_better
          arguments:
            command: compare
            model_column: model_version
            models: [challenger, champion]
            id: request_id
            require: diff_low > 0
      - evalsql.gate:
          name: no_country_is_missing
          arguments:
            command: spread
            by: model_version
            time: scored_at
            every: month
            timezone: Europe/Berlin
            across: country
            require: groups >= 3
      - evalsql.gate:
          name: no_week_is_missing
          arguments:
            command: spread
            by: model_version
            time: scored_at
            every: week
            timezone: Europe/Berlin
            require: groups >= 9
      - evalsql.gate:
          name: no_month_is_worse
          arguments:
            command: gaps
            by: model_version
            time: scored_at
            every: month
            timezone: Europe/Berlin
            metric: auc
            baseline: scored_at < '2026-03-01 00:00:00+01:00'
            require: diff_high > -0.02
      - evalsql.gate:
          name: scores_are_stable
          arguments:
            command: drift
            by: model_version
            baseline: scored_at < '2026-03-01 00:00:00+01:00'
            require: psi < 0.2
