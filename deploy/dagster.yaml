# The instance that the webserver, the daemon and every worker share. See docs/operations.md.
nux:
  enabled: false
telemetry:
  enabled: false

storage:
  postgres:
    postgres_url:
      env: PAGEMEND_POSTGRES_URL

run_launcher:
  module: dagster_celery.launcher
  class: CeleryRunLauncher
  config:
    broker:
      env: CELERY_BROKER_URL
    backend:
      env: CELERY_RESULT_BACKEND

concurrency:
  pools:
    # As many batches at once as there are workers. A run that waits in Celery's queue times out.
    default_limit: 2
    granularity: run
  runs:
    max_concurrent_runs: -1
    tag_concurrency_limits:
      - key: dagster/partition
        value:
          applyLimitPerUniqueValue: true
        limit: 1

run_monitoring:
  enabled: true
  start_timeout_seconds: 600
  # The sensor ends a dead worker's batch within a minute. This is the net under every other run.
  max_runtime_seconds: 172800
  free_slots_after_run_end_seconds: 60

python_logs:
  managed_python_loggers: [pagemend]
  python_log_level: INFO
