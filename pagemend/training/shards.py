"""A training set on disk: Parquet shards for each split, and a description written last."""

import bisect
import io
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pagereader.errors import UsageError

DESCRIPTION = "dataset.json"
TRAIN, VALIDATION = "train", "validation"
SHARD_ROWS = 256  # About 60 MB.
GROUP_ROWS = 4  # Training reads rows at random, and a read takes a whole group.


class Example(NamedTuple):
    path: str
    page: int
    image: bytes
    """JPEG."""
    prompt: str
    answer: str
    """JSON, as the model is to write it."""
    sha256: str
    teacher: str
    repaired: bool


def shard_name(split: str, number: int) -> str:
    return f"{split}-{number:05}.parquet"


def encode_shard(examples: Sequence[Example]) -> bytes:
    file = io.BytesIO()
    table = pa.Table.from_pylist([example._asdict() for example in examples])
    pq.write_table(table, file, row_group_size=GROUP_ROWS, compression="zstd")
    return file.getvalue()


class Split:
    """The examples of one split, read from disk as they are asked for."""

    def __init__(self, folder: Path, split: str) -> None:
        try:
            names = json.loads((folder / DESCRIPTION).read_bytes())["shards"][split]
            self._files = [folder / name for name in names]
            counts = [pq.read_metadata(file).num_rows for file in self._files]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{folder} is not a whole set from `pagemend dataset`: {error}") from error
        self._starts = list(itertools.accumulate(counts, initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Example:
        shard = bisect.bisect_right(self._starts, index) - 1
        group, row = divmod(index - self._starts[shard], GROUP_ROWS)
        with pq.ParquetFile(self._files[shard]) as file:
            return Example(**file.read_row_group(group).to_pylist()[row])
