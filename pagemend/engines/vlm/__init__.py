"""A vision-language model behind OpenAI-compatible servers: the user's, or vLLM started by us."""

import functools
import hashlib
import importlib.util
import json
import logging
import os
from contextlib import AbstractContextManager, AsyncExitStack, nullcontext

import msgspec

from pagemend.engines.base import Engine, Identity, Job
from pagemend.engines.vlm.endpoint import Endpoint
from pagemend.engines.vlm.fitness import PYTHON_VARIABLE, serving_gpus
from pagemend.engines.vlm.own_servers import hold, use_own_servers
from pagemend.engines.vlm.profiles import BUILT_IN, choose_profile, own_fields
from pagemend.machine import gpus
from pagemend.runner import Runner, in_thread
from pagemend.settings import Settings
from pagereader.errors import UsageError
from repair.records import Answer, Traits

DEFAULT_MODEL = "allenai/olmOCR-7B-0225-preview"


def has_vllm() -> bool:
    return bool(os.environ.get(PYTHON_VARIABLE) or importlib.util.find_spec("vllm"))


def can_serve(model: str | None = None) -> bool:
    """Whether this machine has vLLM, and an NVIDIA GPU that is fit for the model."""
    try:
        return has_vllm() and bool(serving_gpus(model or DEFAULT_MODEL, gpus()))
    except UsageError as obstacle:
        logging.getLogger("pagemend").warning("The GPU is not used: %s", obstacle)
        return False


def hold_servers(settings: Settings) -> AbstractContextManager[None]:
    """Starts nothing, but keeps our own servers alive from one batch to the next."""
    return hold() if not settings.servers and has_vllm() else nullcontext()


def vlm_fingerprint(model: str, settings: Settings) -> str:
    """Of the model and of what the user chose. Our own profiles are not in it, so they may change freely."""
    profile = choose_profile(settings.profile, model)
    is_other = settings.profile and (
        settings.profile not in BUILT_IN or profile != choose_profile(None, model)
    )
    chosen = [profile.name if is_other else None, own_fields(settings.profile, model)]
    return Identity("vlm", model, "", json.dumps(chosen, sort_keys=True, default=str)).fingerprint


class Vlm(Engine):
    kind, order = "vlm", 10

    def __init__(self, settings: Settings, runner: Runner) -> None:
        super().__init__(settings, runner)
        self.identity = Identity("vlm:unopened", "", "") if settings.has_vlm else None

    @classmethod
    def traits(cls, name: str) -> Traits:
        return Traits(name, deterministic=False)

    @functools.cached_property
    def fingerprint(self) -> str:
        """Until it has started, that of the model which the settings name, so a replay needs no server."""
        unnamed = "" if self.settings.servers else DEFAULT_MODEL
        return vlm_fingerprint(self.settings.model or unnamed, self.settings)

    async def start(self, stack: AsyncExitStack) -> None:
        from pagemend.engines.vlm.client import connect

        settings = self.settings
        if settings.servers:
            endpoints = [Endpoint.from_url(url) for url in settings.servers]
        elif has_vllm():
            endpoints = await in_thread(
                stack.enter_context, use_own_servers(settings.model or DEFAULT_MODEL, settings)
            )
        else:
            raise UsageError("serving a model needs vLLM: install the extra `gpu`, or give --server URL")
        self._client = await connect(
            stack, endpoints, settings, self.runner, self.known_good or not settings.servers
        )
        self.capacity, (_, root, profile, *_) = self._client.capacity, self._client.served
        digest = hashlib.sha256(msgspec.json.encode(profile, order="sorted")).hexdigest()[:12]
        shown = json.dumps(
            {"profile": digest, "longest_side": profile.longest_side}
        )  # A user's may hold anything.
        self.identity = Identity(f"vlm:{profile.name}", root, profile.revision or "1", shown)
        self.fingerprint = vlm_fingerprint(root, settings)

    async def convert(self, job: Job) -> Answer:
        return await self._client.convert(job)
