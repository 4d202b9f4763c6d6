"""What Dagster loads."""

import dagster as dg

from assets.batch_assets import process_batch
from assets.corpus_report import corpus_report
from assets.corpus_tests import corpus_tests
from assets.source_documents import source_documents
from assets.training_set import training_set
from orchestration.automation import finished_refreshes, pending_batches, refresh_schedule
from orchestration.jobs import batch_job, scan_job, tests_job
from orchestration.repair_job import repair_documents_job
from pagemend.workspace import Workspace
from resources.dagster_resources import RESOURCES, workspace_location

defs = dg.Definitions(
    assets=[source_documents, process_batch, corpus_tests, corpus_report, training_set],
    jobs=[scan_job, batch_job, tests_job, repair_documents_job],
    schedules=[refresh_schedule(Workspace(workspace_location()).settings.schedule)],
    sensors=[pending_batches, finished_refreshes],
    resources=RESOURCES,
    executor=dg.in_process_executor,
)
