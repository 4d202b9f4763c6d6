"""Gets a request answered by whichever server can, and tells a page's fault from a server's."""

import asyncio
import contextlib
import functools
import time
from collections.abc import Callable, Sequence

import aiohttp

from pagemend.engines.vlm.endpoint import Endpoint
from pagemend.engines.vlm.exchange import Reply, ServerError, TooLongError, UnreachableError, Watch
from pagemend.engines.vlm.refused_fields import RefusedFields
from pagemend.engines.vlm.request import Served, build_probe
from pagemend.engines.vlm.server import Server, StallError, backoff
from pagemend.settings import Settings
from pagereader.errors import OutageError, UsageError

# Failures of a healthy server before a page is blamed. Twice as many once a retry has succeeded.
STRIKES = 4
STRIKES_FOR_A_STALL = 2  # Each costs a whole time limit.
# When so many fail with no answer between, an empty page is too easy a test: a gateway may cut long replies.
MANY_PAGES = 8
LOOK_SECONDS = 0.05


class Fleet:
    def __init__(
        self,
        session: aiohttp.ClientSession,
        endpoints: Sequence[Endpoint],
        served: Served,
        settings: Settings,
    ) -> None:
        self._served = served
        self._outage_seconds = settings.outage_seconds
        self._probe_seconds = min(settings.page_seconds, settings.outage_seconds)
        self._changed = asyncio.Event()
        self._turn = asyncio.Lock()
        self._fails_by_chance = False
        self._failing: set[int] = set()
        """Hashes of the requests that have failed since the last answer."""
        self._answered: bytes | None = None
        """The last request that got a whole answer."""
        capacities = [settings.concurrency or endpoint.capacity for endpoint in endpoints]
        self.capacity = sum(capacities)
        self.refused = RefusedFields(served.profile.omit)
        self._servers = [
            Server(session, endpoint, capacity, settings.page_seconds, self._changed, self.refused)
            for endpoint, capacity in zip(endpoints, capacities, strict=True)
        ]

    @functools.cached_property
    def _empty_page(self) -> bytes:
        return build_probe(self._served)

    async def send(self, body: bytes, new_watch: Callable[[], Watch], replies: list[Reply]) -> None:
        """Adds a reply for each try; the last is the answer. A `ServerError` is the page's own fault."""
        strikes = 0
        while True:
            server = await self._next_server()
            was_alone = server.in_flight == 0
            replies.append(reply := Reply())
            try:
                await server.send(body, reply, new_watch())
                break
            except TooLongError:
                raise
            except ServerError as error:
                strikes += await self._blame(server, body, error, was_alone and server.in_flight == 0)
                if strikes >= STRIKES * (2 if self._fails_by_chance else 1):
                    raise
            if strikes:
                await asyncio.sleep(backoff(strikes))
        self._fails_by_chance |= strikes > 0
        self._failing.clear()
        if reply.finish == "stop":
            self._answered = body

    async def _blame(self, server: Server, body: bytes, error: ServerError, was_alone: bool) -> int:
        """The strikes that a failure earns the page."""
        if error.is_busy:
            server.slow_down(error)
            return 0
        if error.status == 403:  # Moderation may refuse any number of pages in a row.
            return 2 * STRIKES * await server.is_healthy(self._empty_page, self._probe_seconds)
        self._failing.add(hash(body))
        probe = self._answered if self._answered and len(self._failing) >= MANY_PAGES else self._empty_page
        if not await server.is_healthy(probe, self._probe_seconds):
            self._failing.discard(hash(body))
            # A server that dies again and again with one page in hand is being killed by it.
            return int(was_alone and not error.is_refusal and not isinstance(error, UnreachableError))
        is_final = error.is_refusal and error.status not in (200, 404)
        if len(self._failing) >= MANY_PAGES and not self._answered:
            if is_final:
                raise UsageError(f"{server.endpoint.url} refuses every page ({error})")
            server.slow_down(error)
            return 0
        if isinstance(error, UnreachableError):
            return 0
        return 2 * STRIKES if is_final else STRIKES_FOR_A_STALL if isinstance(error, StallError) else 1

    async def _next_server(self) -> Server:
        async with self._turn:
            while not (free := [server for server in self._servers if server.has_room]):
                self._raise_if_out()
                self._changed.clear()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), LOOK_SECONDS)
            return min(free, key=lambda server: server.in_flight)

    def _raise_if_out(self) -> None:
        limit = time.monotonic() - self._outage_seconds
        if all(
            each.trouble_since and each.trouble_since < limit and not each.in_flight for each in self._servers
        ):
            causes = "; ".join(f"{each.endpoint.url}: {each.trouble}" for each in self._servers)
            raise OutageError(
                f"no server has answered for {self._outage_seconds:g} s ({causes}). Pages stay pending."
            )
