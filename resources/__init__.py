"""The Dagster resources."""

import os

import dagster as dg

from pagemend.workspace import Workspace
from resources.engines import EnginesResource, ProcessorResource, ProgressResource
from resources.mineru import MineruResource
from resources.s3 import S3Resource
from resources.vlm import VlmResource
from resources.workspace import VARIABLE, WorkspaceResource


def resources_of(workspace: Workspace) -> dict[str, object]:
    settings = workspace.settings
    parts = {
        "vlm": VlmResource.showing(settings),
        "mineru": MineruResource.showing(settings),
        "s3": S3Resource.from_environment(),
    }
    # By the variable's name, since a browser keeps the launchpad's text from one workspace to the next.
    location = dg.EnvVar(VARIABLE) if VARIABLE in os.environ else workspace.location
    whole = WorkspaceResource.showing(settings, location=location, **parts)
    return parts | {
        "workspace": whole,
        "engines": EnginesResource(workspace=whole),
        "processor": ProcessorResource(),
        "progress": ProgressResource(),
    }
