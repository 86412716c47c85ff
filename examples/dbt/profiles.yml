example:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: warehouse.duckdb
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      schema: example
    spark:
      type: spark
      method: session
      host: unused
      schema: example
