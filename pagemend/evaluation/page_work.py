"""Work on many pages of a corpus, with their PDFs in hand."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol, TypeVar

from pagemend.evaluation.corpus import Corpus, PageHistory

Result = TypeVar("Result")
Place = tuple[str, str, int]
"""Source, path and page."""

CHUNK_PAGES = 64
"""Bounds the PDFs copied and the results held at once."""


class Call(Protocol):
    def __call__(self, function: Callable[..., Result], /, *arguments: Any) -> Result:
        """Runs in a worker process. Raises `UnreadableError` if it fails, hangs or crashes."""


class Workers(NamedTuple):
    call: Call
    size: int


def for_each_page(
    corpus: Corpus, places: Sequence[Place], threads: int, work: Callable[[PageHistory], Result]
) -> Iterator[Result]:
    """In the same order for any number of threads, if the places are in the order of their files."""
    size = max(1, min(CHUNK_PAGES, -(-len(places) // threads)))
    chunks = [places[start : start + size] for start in range(0, len(places), size)]
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(chunks), threads):
            some = chunks[start : start + threads]
            for results in pool.map(lambda chunk: list(map(work, corpus.histories(chunk))), some):
                yield from results
