"""The command's scan and batches with no Dagster run around them, for tests that refresh many times."""

import sys
import uuid
from contextlib import nullcontext
from types import SimpleNamespace

from pagemend.progress import Progress
from pagemend.workspace.batch import Batch
from pagemend.workspace.processing import Processor
from pagemend.workspace.scanning.scan import Scan


class DirectRuns:
    def __init__(self, workspace, engines):
        self._workspace, self._engines = workspace, engines

    def scan(self, sources, confirm_deletions):
        scan = Scan(self._workspace, self._engines, Progress())
        scan.run(sources or self._workspace.settings.sources, confirm_deletions)
        for problem in scan.problems:
            raise problem
        scan.announce()

    def convert(self, statuses):
        assert statuses == ["pending"]
        ledger, processor = self._workspace.ledger, Processor()
        with processor.threads:
            for name in ledger.pending_batches():
                batch = Batch(name, uuid.uuid4().hex, self._workspace, self._engines, Progress())
                processor.begin(batch, again=False)
            for begun in processor.begun.values():
                begun.result()


def leave_dagster_out(patch):
    module = SimpleNamespace(local_runs=lambda *arguments: nullcontext(DirectRuns(*arguments)))
    patch.setitem(sys.modules, "orchestration.local_runs", module)
