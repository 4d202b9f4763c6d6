from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.processing import Processor


class EnginesResource(dg.ConfigurableResource[Engines]):
    """The page workers, the VLM's client and MinerU's workers. Each starts when a page first needs it."""

    workspace: dg.ResourceDependency[Workspace]

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Engines]:
        with Engines(self.workspace.settings) as engines:
            yield engines


class ProcessorResource(dg.ConfigurableResource[Processor]):
    """Takes a batch from its first page to its publication."""

    def create_resource(self, context: dg.InitResourceContext) -> Processor:
        return Processor()


class ProgressResource(dg.ConfigurableResource[Progress]):
    """Counts pages and files for the run's log."""

    def create_resource(self, context: dg.InitResourceContext) -> Progress:
        return Progress()
