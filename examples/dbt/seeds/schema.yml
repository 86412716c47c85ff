version: 2
seeds:
  - name: predictions
    description: Synthetic customers, with two models' scores and a rule's verdict.
    columns:
      - name: day
        data_tests: [not_null]
    data_tests:
      - evalsql.valid_predictions:
          arguments:
            label: churned
      - evalsql.gate:
          arguments:
            label: churned
            time: day
            every: week
            require: ["auc >= 0.75", "n >= 100", "excluded_rate < 0.5"]
      - evalsql.gate:
          name: no_region_is_missing
          arguments:
            command: spread
            label: churned
            time: day
            every: week
            across: region
            require: groups >= 4
      - evalsql.gate:
          name: no_week_is_missing
          arguments:
            command: spread
            label: churned
            time: day
            every: week
            require: groups >= 12
      - evalsql.gate:
          name: scores_are_stable
          arguments:
            command: drift
            time: day
            every: week
            baseline: day < DATE '2026-02-02'
            require: psi < 0.2
      - evalsql.gate:
          name: no_week_is_worse
          arguments:
            command: gaps
            label: churned
            time: day
            every: week
            metric: auc
            baseline: day < DATE '2026-02-02'
            require: diff_high > -0.02
