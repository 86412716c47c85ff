version: 2
seeds:
  - name: predictions
    description: Synthetic requests, with a row for each model that scored one.
    columns:
      - name: scored_at
        data_tests: [not_null]
  - name: outcomes
    description: Their synthetic labels. A positive comes within days, and a negative after a week.
    columns:
      - name: request_id
        data_tests: [unique]
