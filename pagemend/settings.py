"""What a workspace remembers. Secrets are never here: they come from the environment."""

import hashlib
import os
from typing import Annotated, Literal

import msgspec

from pagemend.filters import Filters

Positive = Annotated[int, msgspec.Meta(gt=0)]
Seconds = Annotated[float, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """docs/configuration.md explains each."""

    sources: tuple[str, ...] = ()
    forgotten: tuple[str, ...] = ()
    route: Literal["auto", "vlm", "mineru", "reader"] = "auto"
    keep_furniture: bool = False
    figures: bool = False

    servers: tuple[str, ...] = ()
    model: str | None = None
    profile: str | None = None
    serve: bool = False
    vllm_args: tuple[str, ...] = ()
    concurrency: Positive | None = None
    outage_seconds: Seconds = 300

    mineru_tier: Literal["auto", "flash", "basic", "standard", "off"] = "auto"
    workers: Positive | None = None
    page_seconds: Seconds = 300
    batch_pages: Positive = 4000
    schedule: str | None = None

    languages: tuple[str, ...] = ()
    drop_spam: bool = False
    drop_forms: bool = False
    min_characters: Annotated[int, msgspec.Meta(ge=0)] = 0

    tests: str | None = None
    gpu_dollars_per_hour: Annotated[float, msgspec.Meta(ge=0)] = 0.79

    @property
    def has_vlm(self) -> bool:
        return self.route != "reader" and bool(self.servers or self.serve)

    @property
    def filters(self) -> Filters:
        """Raises `UsageError` for a wrong language code."""
        return Filters(self.languages, self.drop_spam, self.drop_forms, self.min_characters)

    @property
    def digest(self) -> str:
        """A hash of the settings that can change what is published."""
        vlm = (self.model, self.profile) if self.has_vlm else None
        filters = msgspec.structs.astuple(self.filters)
        described: list[object] = [self.route, vlm, self.keep_furniture, self.mineru_tier, filters]
        if self.figures:  # Only then, so that the digests in a format 1 ledger stand.
            described.append("figures")
        return hashlib.sha256(msgspec.json.encode(described)).hexdigest()[:12]


def passwords() -> list[str]:
    """Passwords to try on locked PDFs."""
    return [line for line in os.environ.get("PAGEMEND_PASSWORDS", "").splitlines() if line]
