# The instance that the webserver, the daemon and every worker share. See docs/cluster.md.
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
  runs:
    # The number of workers. A pool's default limit would not do: Dagster ignores it at its first launches.
    max_concurrent_runs: 2
    tag_concurrency_limits:
      - key: dagster/partition
        value:
          applyLimitPerUniqueValue: true
        limit: 1

run_monitoring:
  enabled: true
  # A worker may die between taking a run and starting it.
  start_timeout_seconds: 80
  poll_interval_seconds: 10
  # The sensor ends a dead worker's batch within a minute. This is the net under every other run.
  max_runtime_seconds: 172800
  free_slots_after_run_end_seconds: 60

python_logs:
  managed_python_loggers: [pagemend]
  python_log_level: INFO
