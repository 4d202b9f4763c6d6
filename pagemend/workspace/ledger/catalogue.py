"""The catalogue: which finished writers' files were packed, and into what.

Each change is a new generation, which only one process can create. A file that the latest generation covers
or no longer names is dead, so anyone may delete it at any time.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import msgspec

from pagemend.workspace.ledger.parts import Part

FOLDER = "ledger/catalogue/"
_GENERATION = re.compile(r"ledger/\w+/(?:catalogue|pack)\.(\d+)\.(?:json|\w+\.parquet)")


class Pack(msgspec.Struct):
    writers: dict[str, list[str]]
    """By batch."""
    files: dict[str, str]
    """By table."""
    bytes: int


class Catalogue(msgspec.Struct, dict=True):
    generation: int = 0
    packs: list[Pack] = []

    @cached_property
    def writers(self) -> dict[str, set[str]]:
        """By batch. A batch that was retried after it was packed is in two packs."""
        found = defaultdict(set)
        for pack in self.packs:
            for batch, writers in pack.writers.items():
                found[batch].update(writers)
        return dict(found)

    def covers(self, part: Part) -> bool:
        return part.writer in self.writers.get(part.batch, ())

    def files(self, table: str, batches: Collection[str] | None = None) -> list[str]:
        return [
            pack.files[table]
            for pack in self.packs
            if table in pack.files and (batches is None or not pack.writers.keys().isdisjoint(batches))
        ]

    def next_file(self, table: str) -> str:
        return f"ledger/{table}/pack.{self.generation + 1:06}.{uuid.uuid4().hex[:12]}.parquet"

    def outdated(self, names: Collection[str]) -> list[str]:
        """Packs that were replaced or lost their race, and catalogues that no listing can still need."""
        kept = {name for pack in self.packs for name in pack.files.values()}
        kept |= {catalogue_name(self.generation), catalogue_name(self.generation - 1)}
        return [name for name in names if 0 < generation_of(name) <= self.generation and name not in kept]


def catalogue_name(generation: int) -> str:
    return f"{FOLDER}catalogue.{generation:06}.json"


def generation_of(name: str) -> int:
    """0 for a file that is neither a pack nor a catalogue."""
    return int(match[1]) if (match := _GENERATION.fullmatch(name)) else 0
