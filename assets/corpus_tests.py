"""The user's own tests, run on the published Markdown."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg
import msgspec

from assets.heartbeat import heartbeat
from assets.metadata import table
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.corpus import Corpus

CHECK = "own_tests_pass"
LOGGED_FAULTS = 5


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "corpus_tests",
            deps=["published_corpus"],
            group_name="learning",
            description="Runs the tests in the folder that the setting `tests` names, if it names one.",
        )
    ],
    check_specs=[
        dg.AssetCheckSpec(CHECK, asset="corpus_tests", description="Each of your tests ran and passed.")
    ],
    can_subset=True,  # So that the check can be skipped.
)
def corpus_tests(
    context: dg.AssetExecutionContext,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    from pagemend.evaluation.bench import summarise
    from pagemend.evaluation.bench.published import run_on_corpus

    if not workspace.settings.tests:
        if context.selected_asset_keys:
            yield dg.MaterializeResult(
                metadata={"tests": 0, "note": "`--set tests=FOLDER` names your tests."}
            )
        return
    with heartbeat(context, progress):
        results = run_on_corpus(Path(workspace.settings.tests), Corpus(workspace, engines.pool, progress))
    faults = [result for result in results if not result.passed]  # A test that cannot run is no pass.
    log = logging.getLogger("pagemend")
    log.info("Your tests: %d of %d pass.", len(results) - len(faults), len(results))
    for fault in faults[:LOGGED_FAULTS]:
        log.warning("  %r (%r, page %d): %s", fault.id, fault.pdf, fault.page, fault.reason)
    metadata: dict[str, Any] = {
        "faults": len(faults),
        "first faults": table([msgspec.structs.asdict(each) for each in faults]),
    }
    if context.selected_asset_keys:
        score = msgspec.json.decode(msgspec.json.encode(summarise(results)))  # Dagster takes no tuples.
        yield dg.MaterializeResult(metadata={"tests": len(results), "score": score})
    if context.selected_asset_check_keys:
        yield dg.AssetCheckResult(passed=not faults, metadata=metadata)
