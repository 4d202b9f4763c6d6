"""Names of ledger files, which alone say what a reader must read.

A writer numbers its files for a table from 0. Compaction merges its files 0 to N into one whose name says
so, then deletes them. A reader that sees both takes the merged one, so nothing needs a lock.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

MANIFEST, MIGRATION = "manifest", "format2"
"""Writers that are no runs."""
_NAME = re.compile(r"ledger/(\w+)/(\d+)\.(\w+)\.(\d+)-(\d+)\.parquet")


class Part(NamedTuple):
    table: str
    batch: str
    writer: str
    first: int
    last: int

    @property
    def name(self) -> str:
        return f"ledger/{self.table}/{self.batch}.{self.writer}.{self.first}-{self.last}.parquet"


def parse(names: Iterable[str]) -> set[Part]:
    matches = filter(None, map(_NAME.fullmatch, names))
    return {Part(match[1], match[2], match[3], int(match[4]), int(match[5])) for match in matches}


def by_writer(parts: Iterable[Part]) -> list[list[Part]]:
    grouped = defaultdict(list)
    for part in sorted(parts):
        grouped[part[:3]].append(part)
    return list(grouped.values())


def live(parts: Iterable[Part]) -> list[Part]:
    """Leaves out the parts that a merged one holds."""
    kept = []
    for written in by_writer(parts):
        merged = max((part.last for part in written if part.first == 0), default=-1)
        kept += [part for part in written if part.first > merged or (part.first, part.last) == (0, merged)]
    return kept


def has_gap(written: list[Part]) -> bool:
    """Of one writer's live parts: the listing missed a file that was being written or merged."""
    return sum(part.last - part.first + 1 for part in written) != written[-1].last + 1
