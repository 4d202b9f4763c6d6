"""What a file is converted under. When any part of it changes, a scan has the file converted again."""

import hashlib
import json
from typing import NamedTuple, Self

from pagemend.engines.vlm.profiles import own_fields
from pagemend.settings import Settings
from pagereader.version import READER_VERSION

AUDIT_VERSION = 2
"""Raise it when the audit or the patcher changes, so that published pages are judged again."""


class Recipe(NamedTuple):
    settings: str
    profile: str = ""
    """A hash of what the user's profile file says."""
    release: str = ""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        fields = own_fields(settings.profile, settings.model or "") if settings.has_vlm else {}
        profile = hashlib.sha256(json.dumps(fields, sort_keys=True, default=str).encode()).hexdigest()[:8]
        return cls(settings.digest, profile if fields else "", f"r{READER_VERSION}a{AUDIT_VERSION}")

    @classmethod
    def parse(cls, stored: str) -> Self:
        return cls(*stored.split("."))

    def __str__(self) -> str:
        return ".".join(self)
