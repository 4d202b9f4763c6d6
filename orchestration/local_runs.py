"""Runs the assets in this process, for the command line."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dagster as dg
from filelock import Timeout
from sqlalchemy.exc import OperationalError

from assets.batch_assets import batch_assets
from assets.corpus_tests import corpus_tests
from assets.failures import FailedPagesError, StoppedError
from assets.partitions import register
from assets.source_documents import source_documents
from orchestration.instance import open_instance
from orchestration.jobs import batch_job, scan_job
from orchestration.progress_bar import ProgressBar
from orchestration.pruning import erase_runs
from pagemend.engines.roster import Engines
from pagemend.workspace import Workspace
from pagemend.workspace.batch import Batch
from pagemend.workspace.processing import BATCHES_AT_ONCE, Processor
from pagemend.workspace.publishing.batch import SourcesChangedError
from pagereader.errors import PagemendError

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class LocalRuns:
    def __init__(
        self,
        workspace: Workspace,
        engines: Engines,
        instance: dg.DagsterInstance,
        tags: dict[str, str],
        processor: Processor,
    ) -> None:
        self._workspace, self._instance, self._tags = workspace, instance, tags
        self._engines, self._processor = engines, processor
        self._bar = ProgressBar()
        self._definitions = dg.Definitions(
            assets=[source_documents, batch_assets(workspace.settings)],
            jobs=[scan_job, batch_job],
            resources={
                "workspace": workspace,
                "engines": engines,
                "progress": self._bar,
                "processor": processor,
            },
        )

    def scan(self, sources: Sequence[str], confirm_deletions: bool) -> None:
        config = {"sources": list(sources), "confirm_deletions": confirm_deletions}
        self._execute(
            self._definitions.resolve_job_def(scan_job.name), {source_documents.op.name: {"config": config}}
        )

    def convert(self, statuses: Sequence[str]) -> SourcesChangedError | None:
        """Runs the batches in these states. Gives the error of one that had to leave files pending."""
        self._workspace.ledger.check_whole()
        sql = "SELECT batch, pages, status FROM batches ORDER BY batch"
        batches = self._workspace.ledger.query(sql)
        register(self._instance, [row["batch"] for row in batches])
        waiting = {row["batch"]: row["pages"] for row in batches if row["status"] in statuses}
        left_pending, run_ids = None, dict[str, str]()
        total = sum(waiting.values()) if len(waiting) > 1 else 0  # One batch's own bar is enough.
        with self._bar.meter(f"All {len(waiting)} batches", total) as advance:
            while waiting:
                while len(run_ids) < min(BATCHES_AT_ONCE, len(waiting)):
                    unbegun = [name for name in waiting if name not in run_ids]
                    name = next(filter(self._is_free, unbegun), unbegun[0])
                    run_ids[name] = str(uuid.uuid4())
                    batch = Batch(name, run_ids[name], self._workspace, self._engines, self._bar)
                    self._processor.begin(batch, again="failed" in statuses)
                name = next(iter(run_ids))
                try:
                    self._run_batch(name, run_ids.pop(name))
                except FailedPagesError:
                    pass  # The summary lists them.
                except SourcesChangedError as error:
                    left_pending = error
                advance(waiting.pop(name))
        if self._workspace.settings.tests and batches and not left_pending:
            self.materialize(corpus_tests)
        return left_pending

    def publish_deletions(self) -> None:
        """Runs the pending batches that have no page to pay for."""
        register(self._instance, self._workspace.ledger.batch_names())
        sql = "SELECT batch FROM batches WHERE status = 'pending' AND pages = 0"
        for row in self._workspace.ledger.query(sql):
            self._run_batch(row["batch"])

    def erase(self, batches: Collection[str]) -> int:
        """Deletes the runs that may quote these batches' text, and gives their number."""
        return erase_runs(self._instance, self._workspace, batches)

    def materialize(self, asset: dg.AssetsDefinition, config: dict[str, Any] | None = None) -> None:
        """Runs an unpartitioned asset and its checks."""
        job = dg.define_asset_job(f"run_{asset.op.name}", dg.AssetSelection.assets(asset))
        everything = dg.Definitions.merge(self._definitions, dg.Definitions(assets=[asset], jobs=[job]))
        self._execute(
            everything.resolve_job_def(job.name), {asset.op.name: {"config": config}} if config else {}
        )

    def _run_batch(self, name: str, run_id: str | None = None) -> None:
        self._execute(
            self._definitions.resolve_job_def(batch_job.name), {}, partition_key=name, run_id=run_id
        )

    def _is_free(self, batch: str) -> bool:
        try:
            with self._workspace.lock(f"batch-{batch}").acquire(blocking=False):
                return True
        except Timeout:
            return False

    def _execute(self, job: dg.JobDefinition, ops: dict[str, Any], **run: Any) -> None:
        try:
            result = job.execute_in_process(QUIET | {"ops": ops}, self._instance, tags=self._tags, **run)
        except StoppedError as stopped:
            raise stopped.__cause__ or stopped from None
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        if not result.success:  # Dagster raises for every other way to fail.
            raise KeyboardInterrupt


@contextmanager
def local_runs(workspace: Workspace, engines: Engines) -> Iterator[LocalRuns]:
    processor = Processor()
    try:
        with open_instance(workspace) as (instance, tags):
            yield LocalRuns(workspace, engines, instance, tags, processor)
    except OperationalError as error:  # Such as a full disk.
        raise PagemendError(f"Dagster's database in {workspace.state} failed: {error.orig}") from error
    finally:
        engines.runner.stop()  # After an error, a batch that was begun ahead keeps its answers and ends.
        processor.threads.shutdown(cancel_futures=True)
