"""PDFs in; audited, mended Markdown out. docs/python.md is the manual."""

import importlib
from typing import TYPE_CHECKING, Any

from pagereader.errors import OutageError, PagemendError, UnreadableError, UsageError

if TYPE_CHECKING:
    from pagemend.api import audit, read, repair
    from pagemend.chunking import Chunk
    from pagemend.document import Document, Page
    from pagemend.workspace import Workspace
    from pagereader.blocks import Block

__all__ = [
    "Block", "Chunk", "Document", "OutageError", "Page", "PagemendError", "UnreadableError", "UsageError",
    "Workspace", "audit", "read", "repair",
]  # fmt: skip
_HOMES = {
    "Block": "document",
    "Chunk": "chunking",
    "Document": "document",
    "Page": "document",
    "Workspace": "workspace",
}


def __getattr__(name: str) -> Any:
    """Every worker process imports this package, and needs none of these."""
    if name not in __all__:
        raise AttributeError(f"module 'pagemend' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pagemend.{_HOMES.get(name, 'api')}"), name)
