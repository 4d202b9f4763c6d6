"""`pagemend repair` as a job, with the workspace's engines."""

from pathlib import Path
from typing import Any

import dagster as dg

from assets.heartbeat import heartbeat
from assets.paths import launched_path
from pagemend.converted import messages
from pagemend.converted.corpus import CorpusPass
from pagemend.engines.roster import Engines
from pagemend.progress import Progress


class RepairDocumentsConfig(dg.Config):
    """Paths are on the machine that runs the job. Give either `out` or `in_place`."""

    converted: str
    pdfs: str | None = None
    out: str | None = None
    in_place: bool = False
    cut_inventions: bool = False


@dg.op(description="Audits another converter's files against their PDFs, and mends the pages that fail.")
def repair_documents(
    context: dg.OpExecutionContext, config: RepairDocumentsConfig, engines: dg.ResourceParam[Engines]
) -> None:
    if bool(config.out) == config.in_place:
        raise dg.Failure("Give either out or in_place.", allow_retries=False)
    converted = Path(launched_path(config.converted))
    pdfs, out = (Path(launched_path(path)) if path else None for path in (config.pdfs, config.out))
    corpus, progress = CorpusPass(converted, pdfs, out, config.cut_inventions), Progress()
    context.log.info(f"Writing to {out or converted}.")
    with heartbeat(context, progress):
        for review in corpus.repair(engines, progress):
            if mends := "\n".join(messages.mends(review)):
                context.log.info(mends)
            if faults := "\n".join(messages.faults(review)):
                context.log.warning(faults)
    totals = corpus.totals
    metadata: dict[str, Any] = {"path": dg.MetadataValue.path(out or converted)}
    metadata |= {"documents": totals.documents, "refused": totals.refused, "mended pages": totals.mended}
    metadata |= {f"{status} pages": count for status, count in totals.statuses.items()}
    if totals.exit_status:  # As a batch does, it turns red after delivering all that it can.
        raise dg.Failure(messages.summary(totals, repaired=True), metadata, allow_retries=False)
    context.add_output_metadata(metadata)


@dg.job(description="Mends a folder of Markdown, Nougat, Quarto or Dolma files that any converter wrote.")
def repair_documents_job() -> None:
    repair_documents()
