# `dagster dev` and `dg dev` read this when DAGSTER_HOME is not set.
nux:
  enabled: false
telemetry:
  enabled: false
concurrency:
  pools:
    default_limit: 4
    granularity: run
  runs:
    tag_concurrency_limits:
      - key: dagster/partition
        value:
          applyLimitPerUniqueValue: true
        limit: 1
      # Dagster makes a pool when a run first waits for it, and ignores its limit that once.
      - key: dagster/partition
        limit: 4
python_logs:
  managed_python_loggers: [pagemend]
  python_log_level: INFO
