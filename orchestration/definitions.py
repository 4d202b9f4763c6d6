"""What Dagster loads."""

import dagster as dg

from assets.batch_assets import batch_assets
from assets.corpus_report import corpus_report
from assets.corpus_tests import corpus_tests
from assets.schemas import with_schemas
from assets.source_documents import source_documents
from assets.training_set import training_set
from orchestration.automation import finished_refreshes, pending_batches, refresh_schedule
from orchestration.jobs import batch_job, scan_job, tests_job
from orchestration.repair_job import repair_documents_job
from orchestration.restoring import ledger_changes
from orchestration.trace_job import trace_document
from pagemend.workspace import Workspace
from resources import resources_of
from resources.workspace import workspace_location


@dg.definitions
def defs() -> dg.Definitions:
    workspace = Workspace(workspace_location())
    assets = [source_documents, batch_assets(workspace.settings), corpus_tests, corpus_report, training_set]
    return dg.Definitions(
        assets=dg.map_asset_specs(with_schemas, assets),
        jobs=[scan_job, batch_job, tests_job, trace_document, repair_documents_job],
        schedules=[refresh_schedule(workspace.settings.schedule)],
        sensors=[pending_batches, ledger_changes, finished_refreshes],
        resources=resources_of(workspace),
        executor=dg.in_process_executor,
    )
