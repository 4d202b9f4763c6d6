"""The HTML report, under `report/` in the workspace."""

import logging

import dagster as dg

from assets.watched_corpus import watched_corpus
from pagemend.engines.roster import Engines
from pagemend.workspace import Workspace


class ReportConfig(dg.Config):
    images: int = 500
    """How many failed and repaired pages get a view with their picture and text. All are listed."""
    paths: list[str] = []  # noqa: RUF012
    """Patterns for the documents whose pages get that view first."""


@dg.asset(
    deps=["published_corpus"],
    group_name="learning",
    kinds={"html"},
    description="Statuses, findings, trend and cost, and each failed or repaired page beside its text.",
)
def corpus_report(
    context: dg.AssetExecutionContext,
    config: ReportConfig,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
) -> dg.MaterializeResult[None]:
    from pagemend.evaluation.report import FOLDER, INDEX, Options, write_report

    price = workspace.settings.gpu_dollars_per_hour
    options = Options(workspace.location, price, config.images, config.paths)
    with watched_corpus(context, workspace, engines) as corpus, workspace.lock("report"):
        written = write_report(corpus, options)
    message = "The report lists %d failed or repaired pages, %d of them with a picture."
    logging.getLogger("pagemend").info(message, *written)
    path = dg.MetadataValue.path(f"{workspace.location}/{FOLDER}{INDEX}")
    return dg.MaterializeResult(metadata={"path": path, **written._asdict()})
