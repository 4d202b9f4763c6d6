"""Paths that are typed into the launchpad."""

import os
from pathlib import Path

FOLDER_VARIABLE = "PAGEMEND_UI_FOLDER"
"""Where `pagemend ui` was started. Dagster itself runs elsewhere, since it imports from its folder."""


def launched_path(path: str) -> str:
    if not path or "://" in path:
        return path
    return str(Path(os.environ.get(FOLDER_VARIABLE, ""), Path(path).expanduser()).absolute())
