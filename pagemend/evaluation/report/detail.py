"""One page: its picture, its text as published, what was left out, and its faults."""

import base64
import io
import itertools
from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

import msgspec
from rapidfuzz.distance import Levenshtein

from pagemend.evaluation.report.callouts import Callout, Outline, place_callouts
from pagemend.evaluation.report.listing import ListedPage
from pagemend.evaluation.report.markup import Highlight, render
from pagemend.workspace.corpus import Corpus, PageHistory
from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.rows import batch_of
from pagereader.blocks import Block
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.markdown.writing import write_markdown
from repair.records import SETUP_OUTCOMES, Finding, Settled

PICTURE_PIXELS = 1600
"""Print of 7 points stays legible."""
PICTURE_QUALITY = 50
MOST_FINDINGS = 30
"""A page with more is wrong all over, and further marks only hide its text."""


class NumberedFinding(NamedTuple):
    number: int
    finding: Finding
    stands: bool


class Detail(NamedTuple):
    history: PageHistory
    picture: str | None
    """JPEG in base64."""
    callouts: list[Callout]
    faults: list[NumberedFinding]
    markdown: str
    published: str
    left_out: list[tuple[str | None, Block, str]]
    """Each block's letter on the picture, if it has one, the block, and its text as HTML."""
    first_engine: str | None
    before: str | None
    """None where the first answer was published as it is."""


def read_published(ledger: Ledger, entries: Sequence[ListedPage]) -> dict[tuple[int, int], list[Block]]:
    """The blocks of these pages as they stand in their documents, by file id and page."""
    places = one_of("concat(file_id, ' ', page)", (f"{entry.file_id} {entry.page}" for entry in entries))
    sql = f"""SELECT file_id, page, blocks FROM block_rows
              SEMI JOIN latest_publications USING (file_id, published_at) WHERE {places}"""
    rows = ledger.stream(sql, batches={batch_of(entry.file_id) for entry in entries})
    return {
        (row["file_id"], row["page"]): msgspec.json.decode(row["blocks"], type=list[Block]) for row in rows
    }


def draw(ref: PageRef) -> str:
    from pagereader import pdf

    file = io.BytesIO()
    with pdf.open_page(ref) as page:
        pdf.render(page, PICTURE_PIXELS).save(file, "JPEG", quality=PICTURE_QUALITY, optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def describe(history: PageHistory, blocks: Sequence[Block], corpus: Corpus) -> Detail:
    try:
        picture = corpus.call(draw, history.ref) if history.ref else None
    except UnreadableError:
        picture = None
    settled, attempts = history.settled, history.attempts
    if settled is None:
        return Detail(history, picture, [], [], "", "", [], None, None)
    first = next((each for each in attempts if each.answer.outcome not in SETUP_OUTCOMES), attempts[0])
    changed = (first.id, first.answer.text) != (settled.attempt_id, settled.text)
    standing = _number(settled.audit.findings, 1, stands=True)
    earlier = _number(first.audit.findings if changed else [], len(standing) + 1, stands=False)
    faults = standing + earlier
    markdown, dropped = write_markdown(blocks), [block for block in blocks if block.left_out]
    left_out = list(itertools.zip_longest(ascii_lowercase[: len(dropped)], dropped))
    outlines = [Outline(str(one.number), "fault", one.finding.message, one.finding.box) for one in faults]
    outlines += [
        Outline(letter, "left-out", str(one.left_out), one.box) for letter, one in left_out if letter
    ]
    return Detail(
        history,
        picture,
        place_callouts(outlines, *history.size),
        faults,
        markdown,
        render(markdown, _moved(_patches(settled) + _marks(standing), settled.text, markdown)),
        [(letter, block, render(block.text)) for letter, block in left_out],
        first.engine.name,
        render(first.answer.text, _marks(earlier)) if changed else None,
    )


def _number(findings: Sequence[Finding], first: int, stands: bool) -> list[NumberedFinding]:
    in_text_order = sorted(findings[:MOST_FINDINGS], key=lambda finding: finding.span or (0, 0))
    return [NumberedFinding(number, finding, stands) for number, finding in enumerate(in_text_order, first)]


def _patches(settled: Settled) -> list[Highlight]:
    """Of several in a row from one engine, only the first names it."""
    spans = (span for span in settled.spans if span.engine != settled.engine)
    return [
        Highlight(span.start, span.end, "patch", "" if number else f"from {engine}")
        for engine, own in itertools.groupby(spans, lambda span: span.engine)
        for number, span in enumerate(own)
    ]


def _marks(faults: Sequence[NumberedFinding]) -> list[Highlight]:
    return [
        Highlight(*(fault.finding.span or (0, 0)), "fault", str(fault.number), f"fault-{fault.number}")
        for fault in faults
    ]


def _moved(marks: Sequence[Highlight], old: str, new: str) -> list[Highlight]:
    """The document leaves out or changes some of a page's blocks, after its text is audited."""
    steps = list(Levenshtein.opcodes(old, new)) if marks else []

    def move(offset: int) -> int:
        step = next((step for step in steps if offset < step.src_end), None)
        return min(step.dest_start + offset - step.src_start, step.dest_end) if step else len(new)

    return [mark._replace(start=move(mark.start), end=move(mark.end)) for mark in marks]
