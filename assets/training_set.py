"""A training set from the pages that a VLM answered and the audit passed."""

import logging
from pathlib import Path

import dagster as dg

from assets.heartbeat import heartbeat
from assets.paths import launched_path
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.training.options import Selection
from pagemend.workspace import Workspace
from pagemend.workspace.corpus import Corpus
from pagemend.workspace.ledger.rows import BY_A_VLM
from pagemend.workspace.store import LocalStore

_DEFAULT = Selection()


class DatasetConfig(dg.Config):
    out: str | None = None
    """A local folder. The default is `dataset/` in the workspace."""
    pages_per_document: int = _DEFAULT.pages_per_document
    seed: int = _DEFAULT.seed
    held_out: float = _DEFAULT.held_out
    favour_repaired: bool = _DEFAULT.favour_repaired
    exclude: list[str] = []  # noqa: RUF012
    languages: list[str] = []  # noqa: RUF012
    drop_spam: bool = _DEFAULT.drop_spam
    drop_forms: bool = _DEFAULT.drop_forms
    min_characters: int = _DEFAULT.min_characters


@dg.asset(
    deps=["published_corpus"],
    group_name="learning",
    kinds={"parquet"},
    description="Page images, anchored prompts and audited VLM answers, split by document.",
)
def training_set(
    context: dg.AssetExecutionContext,
    config: DatasetConfig,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
) -> dg.MaterializeResult[None]:
    from pagemend.training.dataset import build_dataset

    if not config.out and not workspace.ledger.query(f"SELECT 1 FROM pages WHERE {BY_A_VLM} LIMIT 1"):
        return dg.MaterializeResult(metadata={"note": "No VLM has written a page, so the set is empty."})
    selection = Selection(**config.model_dump(exclude={"out"}))
    out = launched_path(config.out or "")
    target, prefix = (LocalStore(Path(out)), "") if out else (workspace.store, "dataset/")
    with heartbeat(context, progress), workspace.lock("dataset"):
        made = build_dataset(Corpus(workspace, engines.pool, progress), target, prefix, selection)
    place = out or f"{workspace.location}/dataset"
    log = logging.getLogger("pagemend")
    log.info("Pages: %d to train on and %d held out, in %s.", *made.pages.values(), place)
    if made.left_out:
        log.info("Left out: %s.", ", ".join(f"{count} ({reason})" for reason, count in made.left_out.items()))
    return dg.MaterializeResult(
        metadata={"path": dg.MetadataValue.path(place), "pages": made.pages, "left out": made.left_out}
    )
