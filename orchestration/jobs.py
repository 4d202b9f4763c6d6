"""The jobs. Each runs in one process, since the stages bring their own worker pools."""

import dagster as dg

from assets.corpus_tests import corpus_tests
from assets.source_documents import source_documents
from assets.stages import STAGES

scan_job = dg.define_asset_job(
    "scan_sources",
    dg.AssetSelection.assets(source_documents),
    description="Looks for new, changed and deleted files. The sensor launches the batches that it makes.",
)
batch_job = dg.define_asset_job(
    "convert_batch",
    dg.AssetSelection.assets(*(stage.key for stage in STAGES)),
    description="Converts, audits, mends and publishes one batch, skipping what is finished.",
)
tests_job = dg.define_asset_job(
    "run_own_tests",
    dg.AssetSelection.assets(corpus_tests),
    description="Runs the tests that the setting `tests` names on the published Markdown.",
)
