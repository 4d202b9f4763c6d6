"""Whether a text came from a PDF. A badly failed conversion must be told from another document."""

from collections.abc import Sequence
from typing import NamedTuple

from conversion.engine import Answer
from conversion.evidence import Evidence
from repair.audit import audit
from repair.audit.markup import blank_out
from repair.audit.words import Words
from repair.documents.boundaries import annotations
from repair.documents.printed import PrintedPage, phrases
from repair.documents.records import EXTERNAL
from repair.markers import strip_markers

MIN_SHARED_PHRASES = 0.25
"""Of the text's or the PDF's phrases. Two papers of one field share under a tenth."""
MIN_SHARED_WORDS = 0.5
"""Of one page's long words or its text's. A summary or misreading keeps words and breaks phrases."""
LONG_WORD = 5
"""Shorter words are common to any two texts."""
MIN_LONG_WORDS = 8
"""With fewer read from a scan, as from handwriting, nothing can be said against the text."""
MAX_DISTINCT_IN_LOOP = 0.3
"""Share of a text's phrases that are new. Prose has over nine tenths."""
_CHATTER = {"refusal", "summary", "leaked_prompt"}


class Fit(NamedTuple):
    share: float
    """The better of two namesakes has the higher."""
    proven: bool
    plausible: bool
    """Nothing speaks against it, so the PDF's name may decide."""


def fit(text: str, pages: Sequence[PrintedPage]) -> Fit:
    text = strip_markers(blank_out(text, annotations(text)).replace("\0", ""))
    keys = Words(text).keys
    ours, theirs = set(phrases(keys)), {phrase for page in pages for phrase in page.phrases}
    shared = len(ours & theirs)
    share = shared / max(1, len(ours | theirs))
    if shared and shared >= MIN_SHARED_PHRASES * min(len(ours), len(theirs)):
        return Fit(share, proven=True, plausible=True)
    long_ours = {key for key in keys if _is_long(key)}
    long_theirs = {key for page in pages for key in page.vocabulary if _is_long(key)}
    says_nothing = not keys or len(ours) < MAX_DISTINCT_IN_LOOP * (len(keys) - 2)
    cannot_tell = len(long_theirs) < MIN_LONG_WORDS and not any(page.is_known and page.keys for page in pages)
    # A long document holds most common words, so only one page's or a scrap's are telling.
    same_words = (len(pages) == 1 or len(ours) < MIN_LONG_WORDS) and (
        set(keys) <= {key for page in pages for key in page.vocabulary}
        or len(long_ours & long_theirs) >= max(1, MIN_SHARED_WORDS * min(len(long_ours), len(long_theirs)))
    )
    return Fit(share, False, says_nothing or cannot_tell or same_words or _is_chatter(text))


def _is_long(key: str) -> bool:
    return key.isalpha() and (len(key) >= LONG_WORD or key >= "\u0e00")


def _is_chatter(text: str) -> bool:
    """Whether it opens with a model's talk about the page."""
    findings = audit(Evidence("", 1, 1, "absent"), Answer(text.strip()), EXTERNAL).findings
    return any(finding.kind in _CHATTER and finding.span and finding.span[0] == 0 for finding in findings)
