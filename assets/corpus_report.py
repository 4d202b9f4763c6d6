"""The HTML report, under `report/` in the workspace."""

import logging

import dagster as dg
from pydantic import Field

from assets.heartbeat import heartbeat
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.wording import counted
from pagemend.workspace import Workspace
from pagemend.workspace.corpus import Corpus


class ReportConfig(dg.Config):
    images: int = Field(500, description="How many pages are drawn beside their text.")
    paths: list[str] = Field([], description="Patterns for the documents to draw, with or without faults.")
    from_page: int | None = Field(None, description="Where to begin in those documents.")


@dg.asset(
    deps=["published_corpus"],
    group_name="learning",
    kinds={"html"},
    description="Statuses, findings, trend and cost, a search for documents, and pages beside their text.",
)
def corpus_report(
    context: dg.AssetExecutionContext,
    config: ReportConfig,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
) -> dg.MaterializeResult[None]:
    from pagemend.evaluation.report import FOLDER, INDEX, write_report

    corpus = Corpus(workspace, engines.pool, progress)
    with heartbeat(context, progress), workspace.lock("report"):
        written = write_report(corpus, config.images, config.paths, config.from_page)
    logging.getLogger("pagemend").info(
        "The report draws %s of %s.", f"{written.drawn:,}", counted(written.pages, "page")
    )
    path = dg.MetadataValue.path(f"{workspace.location}/{FOLDER}{INDEX}")
    return dg.MaterializeResult(metadata={"path": path, **written._asdict()})
