import logging
import os

import dagster as dg
import msgspec

from pagemend.settings import Settings
from pagemend.workspace import Workspace
from resources.mineru import MineruResource
from resources.s3 import S3Resource
from resources.settings import SettingsResource
from resources.vlm import VlmResource

VARIABLE = "PAGEMEND_WORKSPACE"
# Dagster keeps a resource's values for good, and these can hold a file's name or a secret.
HIDDEN = ("sources", "forgotten", "vllm_args")
ELSEWHERE = (*VlmResource.names, *MineruResource.names, "schedule")


def workspace_location() -> str:
    return os.environ.get(VARIABLE, "pagemend-workspace")


class WorkspaceResource(SettingsResource[Workspace]):
    """Outputs, ledger and settings, in the folder or S3 prefix that PAGEMEND_WORKSPACE names.

    `pagemend convert --set NAME=VALUE` changes a setting. A run's configuration can change one for that run,
    unless it decides what is published.
    """

    names = tuple(name for name in Settings.__struct_fields__ if name not in (*HIDDEN, *ELSEWHERE))
    location: str
    vlm: dg.ResourceDependency[VlmResource]
    mineru: dg.ResourceDependency[MineruResource]
    s3: dg.ResourceDependency[S3Resource]

    def create_resource(self, context: dg.InitResourceContext) -> Workspace:
        workspace = Workspace(self.location)
        remembered = workspace.settings
        if changes := self.changes() | self.vlm.changes() | self.mineru.changes():
            workspace.settings = msgspec.convert(msgspec.structs.asdict(remembered) | changes, Settings)
            logging.getLogger("pagemend").warning("For this run alone, its configuration sets %s.", changes)
        if workspace.settings.digest != remembered.digest:  # The ledger would misstate how pages were made.
            raise dg.Failure(
                f"This run's configuration changes {', '.join(changes)}, and with that what is published. "
                "Take that out, or change the workspace: `pagemend convert --set NAME=VALUE`."
            )
        return workspace
