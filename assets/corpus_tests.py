"""The user's own tests, run on the published Markdown."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg
import msgspec

from assets.metadata import table
from pagemend.engines.roster import Engines
from pagemend.workspace import Workspace
from pagemend.workspace.corpus import Corpus
from pagereader.errors import UsageError

CHECK = "own_tests_pass"
LOGGED_FAULTS = 5


@dg.asset(
    deps=["published_corpus"],
    group_name="learning",
    description="Runs the tests in the folder that the setting `tests` names.",
    check_specs=[dg.AssetCheckSpec(CHECK, asset="corpus_tests")],
)
def corpus_tests(
    workspace: dg.ResourceParam[Workspace], engines: dg.ResourceParam[Engines]
) -> Iterator[dg.MaterializeResult[None]]:
    from pagemend.evaluation.bench import summarise
    from pagemend.evaluation.bench.published import run_on_corpus

    if not workspace.settings.tests:
        raise UsageError("there are no tests to run: name their folder with `--set tests=FOLDER`")
    corpus = Corpus(workspace, engines.pool)
    results = run_on_corpus(Path(workspace.settings.tests), corpus)
    faults = [result for result in results if not result.passed]  # A test that cannot run is no pass.
    log = logging.getLogger("pagemend")
    log.info("Your tests: %d of %d pass.", len(results) - len(faults), len(results))
    for fault in faults[:LOGGED_FAULTS]:
        log.warning("  %r (%r, page %d): %s", fault.id, fault.pdf, fault.page, fault.reason)
    shown: dict[str, Any] = {
        "faults": len(faults),
        "first faults": table([msgspec.structs.asdict(each) for each in faults]),
    }
    yield dg.MaterializeResult(
        metadata={
            "tests": len(results),
            "score": msgspec.json.decode(msgspec.json.encode(summarise(results))),
        },
        check_results=[dg.AssetCheckResult(check_name=CHECK, passed=not faults, metadata=shown)],
    )
