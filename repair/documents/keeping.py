"""The passages that a mend would lose and that a person may have written."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from pagereader.markdown.extents import Extent, blank_out, enclosing
from pagereader.markdown.tables import find_tables
from repair.audit.alignment import Alignment
from repair.audit.differences import MAX_WORDS
from repair.audit.words import Words
from repair.documents.boundaries import merged
from repair.patch.draft import removal
from repair.records import Finding

OF_A_MACHINE = ("marker", "loop", "duplicate", "refusal", "summary", "leaked_prompt")
OF_ANYONE = ("invention", "wrong_script")
MIN_NEW = 0.6
"""Share of a replaced passage's words that its replacement lacks. Under it, the passage was a misreading."""

# A person too writes "This page shows…", while only a model speaks of "the image" or "the provided document".
_ABOUT_THE_PAGE = re.compile(r"[\s*_]*(?:in )?this (?:page|document|text|file)\b", re.IGNORECASE)
_QUOTED = re.compile(r"\s*[>\"“]")
_AUTHORS_MARK = re.compile(r"[#@>\[]")
_CALLOUT = re.compile(r"^:{3,}+ *+\{?\.?callout.*?(?:^:{3,}+\s*?$|\Z)", re.MULTILINE | re.DOTALL)


def callouts(document: str) -> list[Extent]:
    """No converter writes Quarto's callouts."""
    return [found.span() for found in _CALLOUT.finditer(document)]


def may_be_a_note(finding: Finding, text: str) -> bool:
    """Whether the fault is only that the text has a passage more than the page."""
    start, end = finding.span or (0, 0)
    if finding.kind == "summary":
        return bool(_ABOUT_THE_PAGE.match(text, start)) and bool(text[:start].strip() or text[end:].strip())
    return finding.kind in OF_ANYONE or (finding.kind == "duplicate" and bool(_QUOTED.match(text, start)))


def lost_passages(before: str, after: str, debris: Sequence[Extent]) -> list[Extent]:
    """What `before` has and `after` lacks, but for misreadings and `debris`, which is a machine's."""
    words = Words(blank_out(before, merged(debris), "\n"))
    alignment = Alignment(words, Words(after))
    spans = [words.passage(run) for run in _passages(alignment)]
    return merged([removal(before, *span)[:2] for span in spans])


def _passages(alignment: Alignment) -> Iterator[range]:
    ours, words = alignment.ours, alignment.ours.words
    tables = [(table.start, table.end) for table in find_tables(words.text)]
    for run in ours.runs():
        facing = ours.facing(run, alignment.theirs)
        is_only_cut = facing is not None and not facing
        judged = [(line, is_only_cut or _is_new(alignment, line)) for line in words.lines(run)]
        for is_new, group in groupby(judged, itemgetter(1)):
            lines = [line for line, _ in group]
            passage = range(lines[0].start, lines[-1].stop)
            table = enclosing(tables, words.starts[passage.start])
            if not is_new or not words.is_passage(passage) or _is_misread(alignment, passage, facing):
                continue
            # Pieces of a table that was written anew would only litter the new one.
            if is_only_cut or not table or _is_rows(alignment, passage, words.within(*table)):
                yield passage


def _is_misread(alignment: Alignment, passage: range, facing: range | None) -> bool:
    """Whether a few words, such as a name, gave way to about as many, with no mark of an author's on them."""
    if not facing or len(facing) > MAX_WORDS or len(passage) > len(facing) + 2:
        return False
    return not _AUTHORS_MARK.search(alignment.ours.words.before(passage.start))


def _is_new(alignment: Alignment, line: range) -> bool:
    return sum(word in alignment.added for word in line) >= MIN_NEW * len(line)


def _is_rows(alignment: Alignment, passage: range, table: range) -> bool:
    """Whether the passage is a whole table, or whole rows of one that otherwise stays."""
    words = alignment.ours.words
    if passage.start == table.start and passage.stop >= table.stop:
        return True
    stays = 2 * alignment.ours.paired.count(1, table.start, table.stop) >= len(table)
    return stays and min(words.pause(passage.start), words.pause(passage.stop)) >= 2
