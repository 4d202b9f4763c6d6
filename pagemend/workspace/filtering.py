"""Applies the corpus filters: before any engine is paid where the text layer allows, else afterwards."""

from collections import defaultdict
from collections.abc import Callable

import msgspec

from pagemend.filters import rejection
from pagemend.interleave import Steps
from pagemend.workspace.batch import Batch, Content, Document
from pagereader.packing import unpack

MOST_CHARACTERS = 1 << 20  # No filter needs more of a document than this.


def reject_by_text_layer(batch: Batch) -> None:
    def text_layer(_document: Document, _number: int, content: Content) -> str | None:
        evidence = unpack(content.packed_evidence)
        return None if evidence.unread else "\n\n".join(block.markdown for block in evidence.blocks)

    _reject(batch, text_layer)
    for content in batch.contents:
        content.places = [place for place in content.places if not place[0].rejection]
    batch.contents = [content for content in batch.contents if content.places]


def reject_by_converted_text(batch: Batch) -> None:
    def converted(document: Document, number: int, _content: Content) -> str | None:
        settled = document.results[number].settled
        return settled.text if settled else ""

    _reject(batch, converted)


def _reject(batch: Batch, text_of: Callable[[Document, int, Content], str | None]) -> None:
    """`text_of` gives None where a page's text is not known yet, which puts off the document's turn."""
    filters = batch.settings.filters
    if not filters:
        return
    pages = defaultdict(list)
    for content in batch.contents:
        for document, number in content.places:
            if not document.passed_filters and not document.published:
                pages[document].append((number, content))

    def judge(document: Document) -> Steps[None]:
        ordered = sorted(pages[document], key=lambda page: page[0])
        texts = [text_of(document, number, content) for number, content in ordered]
        if None in texts:
            return
        text = "\n\n".join(filter(None, texts))[: max(MOST_CHARACTERS, 2 * filters.min_characters)]
        # Too little text must not be the verdict on a document whose pages merely failed.
        failed = any(result.failed for result in document.results.values())
        applied = msgspec.structs.replace(filters, min_characters=0) if failed else filters
        document.rejection = yield batch.engines.pool.submit(
            rejection, applied, text, document.file, timeout=batch.settings.page_seconds
        )
        document.passed_filters = not document.rejection

    batch.work(map(judge, pages), "Filtering", len(pages))
