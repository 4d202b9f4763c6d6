"""The markers that converters leave where they failed."""

import re
from collections import Counter
from typing import NamedTuple

from pagereader.folding import squeeze
from pagereader.markdown.code import mask_code

_UNDERSCORE = r"\\?_"  # Pandoc escapes brackets and underscores on the way to Quarto.
_MARKER = re.compile(
    rf"""
      \\?\[MISSING{_UNDERSCORE}PAGE{_UNDERSCORE}(?P<nougat>FAIL|EMPTY|POST)
        (?::[ ]?(?P<number>[0-9]{{1,9}}))?\\?\]
    | \+\+\+[ ]==(?:(?P<truncated>WARNING:[ ]Truncated[ ]because[ ]of[ ]repetitions)
                  | (?P<no_output>ERROR:[ ]No[ ]output[ ]for[ ]this[ ]page))==
    | \\?<---[ ](?:(?P<failed>failed_to_process_page)|stop_reason_[\w.-]{{1,60}})[ ]---\\?>
    """,
    re.VERBOSE,
)
_HINTS = ("[MISSING", "+++ ==", "<--- ")
_BLOCK_END = re.compile(r"^\+\+\+[ \t]*(?=\r?$)", re.MULTILINE)
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_QUOTED_LINE = re.compile(r"(?:\A|\n)(?: {0,3}>[> ]*| {4,}|\t+)\Z")
_QUOTED_LINE_REACH = 24
_QUOTES = ("\"'“”„‘’‚«»「", "\"'“”‘’«»」")


class Marker(NamedTuple):
    """`text[start:end]` is the marker; that of a `+++` block takes in the repetitions inside it."""

    start: int
    end: int
    label: str
    """The marker as it is written, without a block's content."""
    whole_page: bool
    """It stands for a page. Otherwise it stands in or after what is left of a page's text."""
    number: int | None
    """The page that it names, counted from 1. Nougat can get this wrong."""


def failure_marker(page: int) -> str:
    return f"[MISSING_PAGE_FAIL:{page}]"


def may_hold_markers(text: str) -> bool:
    return any(hint in text for hint in _HINTS)


def find_markers(text: str, printed: str = "") -> list[Marker]:
    """The markers that report a failure, in order.

    Those in code, comments or quotes are mentions, as are those in `printed`, the PDF's own text.
    """
    if not may_hold_markers(text):
        return []
    visible = COMMENT.sub(lambda comment: "\0" * len(comment[0]), mask_code(text))
    matches = [match for match in _MARKER.finditer(visible) if not _is_quoted(visible, *match.span())]
    limits = [*(match.start() for match in matches[1:]), len(text)]
    markers = [_read(match, limit) for match, limit in zip(matches, limits, strict=False)]
    return _without_printed(text, markers, printed) if printed else markers


def strip_markers(text: str) -> str:
    """The text without its markers. A paragraph break stays where one stood between two texts."""
    pieces, position = [], 0
    for marker in find_markers(text):
        pieces.append(text[position : marker.start])
        position = marker.end
    if not pieces:
        return text
    return "\n\n".join(piece.strip() for piece in [*pieces, text[position:]] if piece.strip())


def _read(match: re.Match[str], limit: int) -> Marker:
    end = match.end()
    if match["truncated"] or match["no_output"]:
        closing = _BLOCK_END.search(match.string, end, limit)
        end = closing.end() if closing else end
    whole_page = match["nougat"] in ("FAIL", "EMPTY") or bool(match["no_output"] or match["failed"])
    return Marker(match.start(), end, match[0], whole_page, int(match["number"]) if match["number"] else None)


def _is_quoted(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 1) : start], text[end : end + 2].lstrip(".,")[:1]
    if before and after and before in _QUOTES[0] and after in _QUOTES[1]:
        return True
    return bool(_QUOTED_LINE.search(text, max(0, start - _QUOTED_LINE_REACH), start))


def _without_printed(text: str, markers: list[Marker], printed: str) -> list[Marker]:
    """Excuses as many of each marker as the PDF prints, those inside a sentence first."""
    bare = squeeze(printed)
    excuses = Counter({label: bare.count(label) for label in {squeeze(marker.label) for marker in markers}})
    faults = []
    for marker in sorted(markers, key=lambda marker: text[marker.start - 1 : marker.start] in "\n"):
        excuses[squeeze(marker.label)] -= 1
        if excuses[squeeze(marker.label)] < 0:
            faults.append(marker)
    return sorted(faults)
