"""The passages that a mend would lose and that a person may have written."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagereader.markdown.extents import Edit, Extent, blank_out, enclosing
from pagereader.markdown.tables import find_tables
from repair.audit.alignment import Alignment
from repair.audit.words import Words, is_lexical, runs_of
from repair.documents.boundaries import merged
from repair.patch.draft import removal
from repair.records import Finding

MODEL_ARTEFACTS = ("marker", "loop", "duplicate", "refusal", "summary", "leaked_prompt")
ADDITIONS = ("invention", "wrong_script")
MIN_NEW = 0.6
"""Share of a replaced passage's words that its replacement lacks. Under it, the passage was a misreading."""

# A person too writes "This page shows…", while only a model speaks of "the image" or "the provided document".
_ABOUT_THE_PAGE = re.compile(r"[\s*_]*(?:in )?this (?:page|document|text|file)\b", re.IGNORECASE)
_QUOTED = re.compile(r"\s*[>\"“]")
_REMARK = re.compile(r"(?<=[^\s|>!\\]) ?(?:\([^()|\n]+\)|\[[^\[\]|\n]+\]|—[^—|\n]+—)")
_CALLOUT = re.compile(r"^:{3,}+ *+\{?\.?callout.*?(?:^:{3,}+(?=\s*?$)|\Z)", re.MULTILINE | re.DOTALL)


def callouts(document: str) -> list[Extent]:
    """No converter writes Quarto's callouts."""
    return [found.span() for found in _CALLOUT.finditer(document)]


def outside(callouts: Sequence[Extent], edit: Edit, newline: str) -> Edit:
    """Paragraphs of the page go in below a callout, and not into it."""
    callout = enclosing(callouts, edit.start)
    if not callout or edit.start == callout[0] or 2 * newline not in edit.text:
        return edit
    return Edit(callout[1], callout[1], 2 * newline + edit.text.strip())


def may_be_a_note(finding: Finding, text: str) -> bool:
    """Whether the fault is only that the text has a passage more than the page."""
    start, end = finding.span or (0, 0)
    if finding.kind == "summary":
        return bool(_ABOUT_THE_PAGE.match(text, start)) and bool(text[:start].strip() or text[end:].strip())
    return finding.kind in ADDITIONS or (finding.kind == "duplicate" and bool(_QUOTED.match(text, start)))


class Kept(NamedTuple):
    passages: list[Extent]
    tables: list[Extent]
    """Those with a remark in a cell, which would have no place in a table that is written anew."""


def what_to_keep(before: str, after: str, faults: Sequence[Finding]) -> Kept:
    """What `before` has and `after` lacks, but for misreadings and what `faults` show to be a machine's."""
    debris, changes = (
        merged(fault.span for fault in faults if fault.span and fault.kind in kinds)
        for kinds in (MODEL_ARTEFACTS, ("changed_word", "changed_number", "changed_formula"))
    )
    words = Words(blank_out(before, debris, "\n"))
    alignment = Alignment(words, Words(after))
    tables = [(table.start, table.end) for table in find_tables(words.text)]
    passages = []
    for passage, is_only_cut in _lost(alignment, changes):
        table = enclosing(tables, words.starts[passage.start])
        # Pieces of a table that was written anew would only litter the new one.
        if is_only_cut or not table or _is_rows(alignment, passage, words.within(*table)):
            passages.append(_with_its_break(before, *words.passage(passage)))
    kept = merged(passages)
    return Kept(kept, [table for table in tables if _would_lose_a_remark(alignment, table, kept)])


def _would_lose_a_remark(alignment: Alignment, table: Extent, kept: Sequence[Extent]) -> bool:
    words, after = alignment.ours.words, alignment.theirs.words.text
    is_rewritten = words.text[slice(*table)].partition("\n")[0] not in after
    for remark in _REMARK.finditer(words.text, *table):
        own = words.within(*remark.span())
        is_new = any(word in alignment.added and is_lexical(words.keys[word]) for word in own)
        if is_new and remark[0] not in after and (is_rewritten or not enclosing(kept, remark.end() - 1)):
            return True
    return False


def _with_its_break(text: str, start: int, end: int) -> Extent:
    """The rest then reads as if it were cut. Whole lines take the break after them, as comments do."""
    lead, trail = text[len(text[:start].rstrip()) : start], text[end : len(text) - len(text[end:].lstrip())]
    if 0 < lead.count("\n") >= trail.count("\n"):
        return start, end + len(trail)
    return removal(text, start, end)[:2]


def _lost(alignment: Alignment, changes: Sequence[Extent]) -> Iterator[tuple[range, bool]]:
    """Each passage, and whether nothing took its place."""
    ours, words = alignment.ours, alignment.ours.words
    for run in ours.runs():
        facing = ours.facing(run, alignment.theirs)
        is_only_cut = facing is not None and not facing
        gone = [
            word
            for line in words.lines(run)
            if _is_gone(alignment, line, is_only_cut)
            for word in line
            if not enclosing(changes, words.starts[word])
        ]
        yield from ((passage, is_only_cut) for passage in runs_of(gone) if words.is_passage(passage))


def _is_gone(alignment: Alignment, line: range, is_only_cut: bool) -> bool:
    before, after = alignment.ours.words, alignment.theirs.words
    written = before.text[slice(*before.passage(line))]
    if after.text.count(written) >= before.text.count(written):
        return False
    return is_only_cut or sum(word in alignment.added for word in line) >= MIN_NEW * len(line)


def _is_rows(alignment: Alignment, passage: range, table: range) -> bool:
    """Whether the passage is a whole table, or whole rows of one that otherwise stays."""
    words = alignment.ours.words
    if passage.start == table.start and passage.stop >= table.stop:
        return True
    stays = 2 * alignment.ours.paired.count(1, table.start, table.stop) >= len(table)
    return stays and min(words.pause(passage.start), words.pause(passage.stop)) >= 2
