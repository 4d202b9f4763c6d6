# `dagster dev` reads this when DAGSTER_HOME is not set.
nux:
  enabled: false
telemetry:
  enabled: false
concurrency:
  pools:
    default_limit: 4
    granularity: run
