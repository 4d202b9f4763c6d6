"""One server as this process sees it: its load, its health, and its pace."""

import asyncio
import logging
import random
import time

import aiohttp

from pagemend.engines.vlm.endpoint import Endpoint
from pagemend.engines.vlm.exchange import Reply, ServerError, Watch, complete
from pagemend.engines.vlm.refused_fields import RefusedFields
from pagereader.errors import UsageError

FIRST_PAUSE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 10
STALL_LOOKS_PER_LIMIT = 20

notices = logging.getLogger("pagemend")


class StallError(ServerError):
    """The server took the request and then said nothing."""


def backoff(failures: int) -> float:
    """Jittered, so that many clients do not come back at once."""
    return min(LONGEST_PAUSE_SECONDS, FIRST_PAUSE_SECONDS * 2.0 ** min(failures, 16)) * random.uniform(0.5, 1)


class Server:
    """Lives on one event loop. `changed` is set whenever it may have room again."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        endpoint: Endpoint,
        capacity: int,
        silence_seconds: float,
        changed: asyncio.Event,
        refused: RefusedFields,
    ) -> None:
        self.endpoint = endpoint
        self.in_flight = 0
        self.trouble_since: float | None = None
        self.trouble = ""
        self._session = session
        self._capacity = capacity
        self._silence_seconds = silence_seconds
        self._changed = changed
        self._refused = refused
        self._window = float(capacity)
        self._most_in_flight = 0
        self._share_clock = self._counted_at = time.monotonic()
        self._paused_until = 0.0
        self._busy_spells = 0
        self._has_answered = False
        self._calls: list[tuple[Reply, asyncio.Timeout | None]] = []
        self._probe: asyncio.Task[bool] | None = None
        self._recovery: asyncio.Task[None] | None = None
        self._watchdog = asyncio.create_task(self._watch_for_stalls())

    @property
    def has_room(self) -> bool:
        return (
            not self._recovery
            and self.in_flight < int(self._window)
            and time.monotonic() >= self._paused_until
        )

    async def send(self, body: bytes, reply: Reply, watch: Watch) -> None:
        share = self._count(1)
        sent = time.monotonic()
        try:
            await self._call(body, reply, watch)
        finally:
            reply.seconds, reply.server_seconds = time.monotonic() - sent, self._count(-1) - share
            self._changed.set()
        self._has_answered, self.trouble_since, self._busy_spells = True, None, 0
        # The window doubles with each round of answers, but creeps up on a limit that the server has shown.
        self._window = min(self._capacity, self._window + (self._window**-0.5 if self._paused_until else 1))

    def slow_down(self, error: ServerError) -> None:
        """The many refusals of one moment count as one."""
        now = time.monotonic()
        if now >= self._paused_until:
            self._busy_spells += 1
            self._narrow()
        pause = (
            max(error.retry_after, FIRST_PAUSE_SECONDS) if error.retry_after else backoff(self._busy_spells)
        )
        self._paused_until = max(self._paused_until, now + pause)
        self._note_trouble(error)

    async def is_healthy(self, probe: bytes, seconds: float) -> bool:
        """Whether it answers a harmless page now. If not, it gets no pages until it does."""
        if self._recovery:
            return False
        if not self._probe or self._probe.done():
            self._probe = asyncio.create_task(self._check(probe, seconds))
        return await asyncio.shield(self._probe)

    async def _check(self, probe: bytes, seconds: float) -> bool:
        asked = time.monotonic()
        error = await self._try(probe, seconds)
        if error is None:
            return True
        if error.is_refusal and not self._has_answered:
            raise UsageError(f"{self.endpoint.url} refuses even an empty page ({error})")
        if error.is_busy:
            self.slow_down(error)
        else:
            notices.info("%s is down (%s). Its pages wait.", self.endpoint.url, error)
            self._note_trouble(error)
            is_working = any(reply.parts and reply.heard > asked for reply, _ in self._calls)
            if isinstance(error, StallError) and not is_working:
                self.endpoint.restart()
            self._narrow()  # A page that brings the server down is soon alone with it, and found out.
            self._recovery = asyncio.create_task(self._recover(probe, seconds))
        return False

    async def _recover(self, probe: bytes, seconds: float) -> None:
        failures = 0
        try:
            while error := await self._try(probe, seconds):
                failures += 1
                self._note_trouble(error)
                await asyncio.sleep(max(error.retry_after or 0, backoff(failures)))
            notices.info("%s is back.", self.endpoint.url)
        except UsageError:
            pass  # It came back with another key, and the next page will say so.
        self._recovery = self.trouble_since = None
        self._changed.set()

    async def _try(self, probe: bytes, seconds: float) -> ServerError | None:
        try:
            async with asyncio.timeout(seconds):
                await self._call(probe, Reply(), lambda _: None)
        except TimeoutError:
            return StallError(f"no reply in {seconds:g} s")
        except ServerError as error:
            return error
        return None

    def _narrow(self) -> None:
        self._window = max(1.0, min(self._window, self._most_in_flight) / 2)
        self._most_in_flight = 0

    def _count(self, change: int) -> float:
        """Returns a clock that runs at one request's share of the server's time."""
        now = time.monotonic()
        self._share_clock += (now - self._counted_at) / max(1, self.in_flight)
        self._counted_at = now
        self.in_flight += change
        self._most_in_flight = max(self._most_in_flight, self.in_flight)
        return self._share_clock

    def _note_trouble(self, error: ServerError) -> None:
        self.trouble = str(error)
        self.trouble_since = self.trouble_since or time.monotonic()

    async def _call(self, body: bytes, reply: Reply, watch: Watch) -> None:
        try:
            async with asyncio.timeout(None) as timeout:
                self._calls.append((reply, timeout))
                await self._complete(body, reply, watch)
        except TimeoutError:
            if reply.finish is None:
                raise StallError(f"it was silent for {self._silence_seconds:g} s") from None
        finally:
            self._calls[self._calls.index((reply, timeout))] = (reply, None)

    async def _complete(self, body: bytes, reply: Reply, watch: Watch) -> None:
        while True:
            sent = self._refused.remove(body)
            try:
                return await complete(self._session, self.endpoint, sent, reply, watch)
            except ServerError as error:
                if not self._refused.learn(sent, error):
                    raise

    async def _watch_for_stalls(self) -> None:
        """A server takes requests in turn, so one is only waiting while any sent before it makes progress."""
        while True:
            await asyncio.sleep(min(1.0, self._silence_seconds / STALL_LOOKS_PER_LIMIT))
            heard = 0.0
            for reply, timeout in self._calls:
                reply.heard = heard = max(heard, reply.heard if timeout or reply.finish else 0)
                if timeout and not timeout.expired() and time.monotonic() - heard > self._silence_seconds:
                    timeout.reschedule(0)
            self._calls = [call for call in self._calls if call[1]]
