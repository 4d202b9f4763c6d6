"""A converted document, as the API gives it and as it is published."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pagemend.chunking import MAX_CHARACTERS, Chunk, chunks_of
from pagemend.results import PageResult
from pagereader.blocks import Block
from pagereader.markdown.writing import write_markdown
from repair.markers import failure_marker
from repair.records import Finding, Status

# A page's own text must not pass for a page boundary, nor open a comment that swallows the next one.
_FALSE_COMMENT = re.compile(r"<(?=!--(?:\s*page\s+\d+\s*-->|(?![^<]{0,2000}?-->)))", re.IGNORECASE)


@dataclass
class Page:
    number: int
    blocks: list[Block] = field(repr=False)
    """Those that are left out of the Markdown included."""
    result: PageResult = field(repr=False)

    @cached_property
    def markdown(self) -> str:
        return write_markdown(self.blocks)

    @property
    def status(self) -> Status:
        return self.result.audit.status

    @property
    def reason(self) -> str | None:
        """Why it is `failed` or `unverified`."""
        return self.result.audit.reason

    @property
    def findings(self) -> list[Finding]:
        return self.result.audit.findings


@dataclass
class Document:
    pages: list[Page]
    markdown: str = field(repr=False)

    @classmethod
    def of(cls, pages: list[Page]) -> "Document":
        return cls(pages, joined(pages))

    @cached_property
    def blocks(self) -> list[Block]:
        """Those of the Markdown. A page's `blocks` also has those that were left out."""
        return [block for page in self.pages for block in page.blocks if not block.left_out]

    @property
    def title(self) -> str | None:
        from pagereader.document import title_of

        return title_of(self.blocks)

    def chunks(self, max_characters: int = MAX_CHARACTERS) -> list[Chunk]:
        written = [block for block in self.blocks if block.text]
        return chunks_of(written, {page.number: page.status for page in self.pages}, max_characters)


def pages_of(results: Mapping[int, PageResult], keep_furniture: bool) -> list[Page]:
    from pagereader.document import assemble  # `read` loads it while its worker starts.

    blocks = {number: result.settled.blocks if result.settled else [] for number, result in results.items()}
    return [Page(number, own, results[number]) for number, own in assemble(blocks, keep_furniture).items()]


def joined(pages: Sequence[Page]) -> str:
    parts = []
    for page in pages:
        marker = failure_marker(page.number) if page.result.failed else ""
        parts += [f"<!-- page {page.number} -->", marker, _FALSE_COMMENT.sub("&lt;", page.markdown)]
    return "\n\n".join(filter(None, parts)) + "\n"
