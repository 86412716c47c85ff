packages:
  - git: "{{ env_var('EVALSQL_GIT_URL') }}"
    revision: "{{ env_var('EVALSQL_REVISION') }}"
    subdirectory: sql/dbt
