"""What Dagster loads."""

import dagster as dg

from assets.batch_assets import process_batch
from assets.source_documents import source_documents
from orchestration.automation import pending_batches, refresh_schedule
from orchestration.jobs import batch_job, scan_job
from resources.dagster_resources import RESOURCES, workspace_location
from resources.workspace import Workspace

defs = dg.Definitions(
    assets=[source_documents, process_batch],
    jobs=[scan_job, batch_job],
    schedules=[refresh_schedule(Workspace(workspace_location()).settings.schedule)],
    sensors=[pending_batches],
    resources=RESOURCES,
    executor=dg.in_process_executor,
)
