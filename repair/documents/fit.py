"""Whether a text came from a PDF. A badly failed conversion must be told from another document."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pagereader.markdown.extents import blank_out
from repair.audit import audit_alone
from repair.audit.words import Words
from repair.documents.boundaries import annotations
from repair.documents.printed import PrintedPage, phrases
from repair.markers import strip_markers

MIN_SHARED_PHRASES = 0.25
"""Of the text's or the PDF's phrases. Two papers of one field share under a tenth."""
MIN_SHARED_WORDS = 0.5
"""Of one page's long words or its text's. A summary or misreading keeps words and breaks phrases."""
LONG_WORD = 5
"""Shorter words are common to any two texts."""
MIN_LONG_WORDS = 8
"""With fewer read from a scan, as from handwriting, nothing can be said against the text."""
MAX_SCRAP = 10
"""Words of a text, such as a lone title, that is too short for its phrases to tell."""
MAX_OVERRUN = 3
"""A text this many times as long as the page has some of the page's words by chance."""
MAX_SUMMARY = 0.5
"""Share of a page's length. A longer text is no summary: it must be the page's own words, reordered."""
MAX_SPARE_WORDS = 0.2
"""Share of such a text's words that the page may lack, as with a table that was read by the column."""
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
    ours, theirs = set(phrases(keys)), {phrase for page in pages for phrase in page.sequence}
    shared = len(ours & theirs)
    share = shared / max(1, len(ours | theirs))
    if shared and shared >= MIN_SHARED_PHRASES * min(len(ours), len(theirs)):
        return Fit(share, proven=True, plausible=True)
    says_nothing = not keys or len(ours) < MAX_DISTINCT_IN_LOOP * (len(keys) - 2)
    return Fit(share, False, says_nothing or _has_the_words(keys, pages) or _is_chatter(text))


def _has_the_words(keys: Sequence[str], pages: Sequence[PrintedPage]) -> bool:
    vocabulary = {key for page in pages for key in page.vocabulary}
    ours, theirs = set(filter(_is_long, keys)), set(filter(_is_long, vocabulary))
    if len(theirs) < MIN_LONG_WORDS and all(len(page.keys) <= page.unread_words for page in pages):
        return True
    if len(pages) > 1 and len(keys) > MAX_SCRAP:  # A long document holds most of any text's words.
        return False
    size = sum(page.size for page in pages)
    if all(page.is_known for page in pages) and len(keys) > MAX_SUMMARY * size:
        spare = Counter(keys) - Counter(key for page in pages for key in page.keys)
        return spare.total() <= MAX_SPARE_WORDS * len(keys)
    could_be_all = len(keys) <= MAX_OVERRUN * size
    compared = min(len(ours), len(theirs)) if could_be_all else len(ours)
    return set(keys) <= vocabulary or len(ours & theirs) >= max(1, MIN_SHARED_WORDS * compared)


def _is_long(key: str) -> bool:
    return key.isalpha() and (len(key) >= LONG_WORD or key >= "\u0e00")


def _is_chatter(text: str) -> bool:
    """Whether it opens with a model's talk about the page."""
    findings = audit_alone(text.strip()).findings
    return any(finding.kind in _CHATTER and finding.span and finding.span[0] == 0 for finding in findings)
