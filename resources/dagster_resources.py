"""The workspace and the engines as Dagster resources."""

import os
from collections.abc import Iterator

import dagster as dg

from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.processing import Processor


def workspace_location() -> str:
    return os.environ.get("PAGEMEND_WORKSPACE", "pagemend-workspace")


@dg.resource(
    description="Outputs, ledger and settings, in the folder or S3 prefix that PAGEMEND_WORKSPACE names."
)
def workspace_resource() -> Workspace:
    return Workspace(workspace_location())


@dg.resource(
    required_resource_keys={"workspace"},
    description="The page workers, vLLM and the MinerU pool. Each starts when a page first needs it.",
)
def engines_resource(context: dg.InitResourceContext) -> Iterator[Engines]:
    with Engines(context.resources.workspace.settings) as engines:
        yield engines


RESOURCES = {
    "workspace": workspace_resource,
    "engines": engines_resource,
    "progress": Progress(),
    "processor": Processor(),
}
