"""The flow for documents that have no workspace to remember what a VLM was paid for."""

import msgspec
import platformdirs

from pagemend.engines.base import Identity
from pagemend.engines.roster import Engines, traits_of
from pagemend.flow import Flow
from pagemend.results import Call, PageWork
from pagemend.workspace.store import LocalStore


class CachingFlow(Flow):
    """It keeps a VLM's answers and OCR's readings in the user's cache folder, and counts the calls."""

    def __init__(self, engines: Engines) -> None:
        super().__init__(engines)
        self.calls: list[tuple[str, float]] = []
        """The engine and the seconds of each."""
        self._store = LocalStore(platformdirs.user_cache_path("pagemend") / "answers")

    async def recall(self, page: PageWork) -> list[Call]:
        names = sorted(self._store.list(f"{page.key}/"))
        return [msgspec.json.decode(stored, type=Call) for stored in map(self._store.read, names) if stored]

    def record(self, page: PageWork, identity: Identity, call: Call, is_first: bool) -> None:
        self.calls.append((identity.name, call.answer.seconds))
        is_costly = call.answer.lines or not traits_of(call.engine).deterministic
        if is_costly and call.answer.outcome != "error":
            self._store.root.mkdir(0o700, parents=True, exist_ok=True)
            self._store.write(f"{page.key}/{len(page.calls):03}-{call.id}.json", msgspec.json.encode(call))
