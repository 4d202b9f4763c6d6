"""One failed or repaired page: its picture, and its text before and after."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

from pagemend.evaluation.report.markup import Mark, render
from pagemend.workspace.corpus import Corpus, PageHistory
from pagereader.blocks import Box
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from repair.records import SETUP_OUTCOMES, Finding

PICTURE_PIXELS = 1200
PICTURE_QUALITY = 70
MOST_FINDINGS = 30
"""A page with more is wrong all over, and further marks only hide its text."""


class Fault(NamedTuple):
    number: int
    finding: Finding
    stands: bool
    box: Box
    """The whole page, for a fault with no place on it."""


class Detail(NamedTuple):
    history: PageHistory
    picture: str | None
    """JPEG in base64."""
    faults: list[Fault]
    first_engine: str | None
    before: str | None
    """None where the first answer was published as it is."""
    after: str


def draw(ref: PageRef) -> str:
    from pagereader import pdf

    file = io.BytesIO()
    with pdf.open_page(ref) as page:
        pdf.render(page, PICTURE_PIXELS).save(file, "JPEG", quality=PICTURE_QUALITY)
    return base64.b64encode(file.getvalue()).decode()


def describe(history: PageHistory, corpus: Corpus) -> Detail:
    try:
        picture = corpus.call(draw, history.ref) if history.ref else None
    except UnreadableError:
        picture = None
    settled = history.settled
    if settled is None:
        return Detail(history, picture, [], None, None, "")
    attempts = history.attempts
    first = next((each for each in attempts if each.answer.outcome not in SETUP_OUTCOMES), attempts[0])
    changed = (first.id, first.answer.text) != (settled.attempt_id, settled.text)
    earlier = _number(history, first.audit.findings if changed else [], 1, stands=False)
    standing = _number(history, settled.audit.findings, len(earlier) + 1, stands=True)
    patches = [
        Mark(span.start, span.end, "patch", f"from {span.engine}")
        for span in settled.spans
        if span.engine != settled.engine
    ]
    before = render(first.answer.text, _marks(earlier)) if changed else None
    after = render(settled.text, patches + _marks(standing))
    return Detail(history, picture, earlier + standing, first.engine.name, before, after)


def _number(history: PageHistory, findings: Sequence[Finding], first: int, stands: bool) -> list[Fault]:
    return [
        Fault(number, finding, stands, finding.box or (0, 0, *history.size))
        for number, finding in enumerate(findings[:MOST_FINDINGS], first)
    ]


def _marks(faults: Sequence[Fault]) -> list[Mark]:
    return [
        Mark(
            *(fault.finding.span or (0, 0)), "fault", f"{fault.number} {fault.finding.kind.replace('_', ' ')}"
        )
        for fault in faults
    ]
