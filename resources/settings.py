"""What a workspace remembers. Secrets are never here: they come from the environment."""

from typing import Annotated, Literal

import msgspec

Positive = Annotated[int, msgspec.Meta(gt=0)]
Seconds = Annotated[float, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """docs/configuration.md explains each."""

    sources: tuple[str, ...] = ()
    route: Literal["auto", "vlm", "reader"] = "auto"
    keep_furniture: bool = False

    servers: tuple[str, ...] = ()
    model: str | None = None
    profile: str | None = None
    serve: bool = False
    vllm_args: tuple[str, ...] = ()
    speculate: bool = False
    concurrency: Positive | None = None
    outage_seconds: Seconds = 300

    mineru_tier: Literal["auto", "flash", "basic", "standard", "off"] = "auto"
    workers: Positive | None = None
    page_seconds: Seconds = 300
    batch_pages: Positive = 4000
    schedule: str = "0 2 * * *"

    languages: tuple[str, ...] = ()
    drop_spam: bool = False
    drop_forms: bool = False
    min_characters: Annotated[int, msgspec.Meta(ge=0)] = 0

    tests: str | None = None
    gpu_dollars_per_hour: Annotated[float, msgspec.Meta(ge=0)] = 0.79
