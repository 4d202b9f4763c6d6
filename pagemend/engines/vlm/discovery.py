"""First contact: which model the servers offer, and whether the address, key and model are right."""

import asyncio
import logging
import time
from collections.abc import Sequence

import aiohttp
import msgspec

from pagemend.engines.vlm.endpoint import Endpoint
from pagemend.engines.vlm.exchange import ServerError, call
from pagemend.engines.vlm.profiles import choose_profile
from pagemend.engines.vlm.request import Served
from pagemend.engines.vlm.server import backoff
from pagemend.settings import Settings
from pagereader.errors import OutageError, UsageError

LISTING_SECONDS = 10
MODELS_NAMED = 10


class Card(msgspec.Struct):
    id: str
    root: str | None = None
    """What vLLM loaded, where `id` is an alias."""
    owned_by: str | None = None
    max_model_len: int | None = None


class _Listing(msgspec.Struct):
    data: list[Card]


async def discover(
    session: aiohttp.ClientSession, endpoints: Sequence[Endpoint], settings: Settings, known_good: bool
) -> Served:
    """Waits until one server answers. Any that is down then joins in when it is back."""
    deadline = time.monotonic() + settings.outage_seconds
    failures = 0
    while True:
        found = await asyncio.gather(*(_ask(session, each, settings.model, known_good) for each in endpoints))
        if cards := [card for card in found if isinstance(card, Card)]:
            return _served(cards, settings)
        cause = f"{endpoints[0].url} is not answering ({found[0]})"
        if time.monotonic() >= deadline:
            raise OutageError(f"{cause}. Its pages stay pending.")
        if not failures:
            logging.getLogger("pagemend").info("%s; waiting up to %g s.", cause, settings.outage_seconds)
        failures += 1
        asked = max(error.retry_after or 0 for error in found if isinstance(error, ServerError))
        await asyncio.sleep(min(max(asked, backoff(failures)), deadline - time.monotonic()))


async def _ask(
    session: aiohttp.ClientSession, endpoint: Endpoint, model: str | None, known_good: bool
) -> Card | ServerError:
    try:
        async with asyncio.timeout(LISTING_SECONDS), call(session, endpoint, "/models") as response:
            cards = msgspec.json.decode(await response.read(), type=_Listing).data
    except TimeoutError:
        failure = ServerError(f"no reply in {LISTING_SECONDS} s")
    except ServerError as error:
        failure = error
    else:
        return _pick(endpoint, cards, model)
    if model and failure.status in (404, 405, 501) and endpoint.url.endswith("/v1"):
        return Card(model)  # It may just not list its models. The first page will tell.
    if known_good or (failure.status and not failure.is_refusal):
        return failure
    hint = "" if endpoint.url.endswith("/v1") else " The URL usually ends in /v1."
    raise UsageError(f"no OpenAI-compatible server answers at {endpoint.url} ({failure}).{hint}")


def _pick(endpoint: Endpoint, cards: Sequence[Card], model: str | None) -> Card:
    if model:
        fitting = (
            [card for card in cards if card.id == model]
            or [card for card in cards if card.root == model]
            or [card for card in cards if _bare(card.id) == _bare(model)]
        )
    else:  # One model may go by several names.
        fitting = list(cards) if len({card.root or card.id for card in cards}) == 1 else []
    if fitting:
        return fitting[0]
    names = ", ".join(card.id for card in cards[:MODELS_NAMED]) + (", ..." if cards[MODELS_NAMED:] else "")
    trouble = f"does not serve {model}" if model else "needs --model"
    raise UsageError(f"{endpoint.url} {trouble}. It serves: {names or 'nothing'}")


def _bare(model: str) -> str:
    """Without what Gemini and Ollama add to a name in their listings."""
    return model.removeprefix("models/").removesuffix(":latest")


def _served(cards: Sequence[Card], settings: Settings) -> Served:
    names = sorted({card.id for card in cards})
    if len(names) > 1:
        raise UsageError(f"the servers must all serve one model, but they serve {' and '.join(names)}")
    root = cards[0].root or names[0]
    profile = choose_profile(settings.profile, root, names[0])
    context = min(card.max_model_len or profile.context_tokens for card in cards)
    return Served(names[0], root, profile, context, all(card.owned_by == "vllm" for card in cards))
