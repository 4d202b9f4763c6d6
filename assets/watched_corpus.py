"""The published corpus for an asset that goes through its pages, with progress in the run's log."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import dagster as dg

from assets.heartbeat import heartbeat
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.results import Place
from pagemend.workspace import Workspace
from pagemend.workspace.corpus import Corpus, PageHistory, Result


@contextmanager
def watched_corpus(
    context: dg.AssetExecutionContext, workspace: Workspace, engines: Engines
) -> Iterator[Corpus]:
    progress = Progress()

    class Watched(Corpus):
        def for_each_page(
            self, places: Sequence[Place], work: Callable[[PageHistory], Result]
        ) -> Iterator[Result]:
            return progress.track(super().for_each_page(places, work), "Reading", len(places))

    with heartbeat(context, progress):
        yield Watched(workspace, engines.pool)
