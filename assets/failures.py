"""What a batch's run says when it does not end well."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from assets.stage_report import StageReport
from pagemend.workspace import Workspace
from pagereader.errors import PagemendError

KEPT = "Every answer that reached the ledger is kept, and will not be paid for again."
QUOTED_PAGES = 3


class FailedPagesError(dg.Failure):
    """The batch is published, and its partition is red."""

    def __init__(self, report: StageReport, report_only: bool) -> None:
        first = report.faults[:QUOTED_PAGES]
        lines = [
            f"The batch is published. Pages that remain failed: {len(report.faults):,}.",
            *(f"{row['path']}, page {row['page']}: {row['reason']}" for row in first),
            *dict.fromkeys(row["what to do"] for row in first),
            "Materializing this partition works on its failed pages alone.",
            "This run worked on none: it only shows what the ledger holds." if report_only else "",
        ]
        super().__init__("\n".join(filter(None, lines)), report.found, allow_retries=False)


class StoppedError(dg.Failure):
    """Stands for its cause, and adds what was kept and what happens next."""


@contextmanager
def explained_stops(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except (PagemendError, OSError) as error:
        raise StoppedError(
            f"The run stopped: {str(error).rstrip('.')}. {KEPT} "
            "While the batch is pending, the sensor `pending_batches` launches it again after a pause."
        ) from error
    except (dg.DagsterExecutionInterruptedError, KeyboardInterrupt):
        raise dg.DagsterExecutionInterruptedError(
            f"The run was interrupted. {KEPT} The sensor leaves a terminated batch alone: to go on, "
            f"materialize its partition, or run `pagemend retry {shlex.quote(workspace.location)}`."
        ) from None
