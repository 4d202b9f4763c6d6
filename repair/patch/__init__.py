"""Patching: the smallest edits that take a text's faults away."""

from collections.abc import Iterable, Iterator

from pagereader.markdown.extents import Edit
from repair.audit.comparison import Comparison, Fault
from repair.audit.differences import MAX_WORDS
from repair.audit.verdict import Verdict
from repair.audit.words import unnamed_glyphs
from repair.patch import tables
from repair.patch.donors import Donors
from repair.patch.draft import Draft, removal
from repair.patch.insertion import insert
from repair.records import READER, Answer

MAX_STEPS = 24
"""Each step mends all the faults of one kind, or one table. Real pages need fewer than ten."""
SMALL_LOSS = 0.25
"""Share of the page up to which the layer fills a gap at once. A larger one is worth an engine's call."""


def clean(draft: Draft, verdict: Verdict) -> tuple[Draft, Verdict]:
    """Cuts what must not be published and makes the corrections that need no engine."""
    for _ in range(MAX_STEPS):
        fixes = [fault for fault in verdict.faults if fault.fix is not None]
        # Cuts go first, since they may take away what the other faults were about.
        cuts = [removal(draft.text, *fault.span) for fault in fixes if not fault.fix and not fault.source]
        corrections = [
            Edit(*one.span, one.fix or "", (READER if one.source else verdict.engine).name) for one in fixes
        ]
        if not fixes:
            break
        edited = draft.edited(cuts or corrections)
        after = Verdict(verdict.page, Answer(edited.text), verdict.engine)
        if not cuts and after.damage >= verdict.damage:
            break
        draft, verdict = edited, after
    return draft, verdict


def patch(draft: Draft, verdict: Verdict, donors: Donors) -> tuple[Draft, Verdict]:
    """Mends tables and fills gaps for as long as that audits better."""
    for _ in range(MAX_STEPS):
        for edits in _proposals(verdict, donors):
            edited = draft.edited(edits)
            if unnamed_glyphs(edited.text) > unnamed_glyphs(draft.text):
                continue
            edited, after = clean(edited, Verdict(verdict.page, Answer(edited.text), verdict.engine))
            if after.damage < verdict.damage:
                draft, verdict = edited, after
                break
        else:
            break
    return draft, verdict


def _proposals(verdict: Verdict, donors: Donors) -> Iterator[list[Edit]]:
    diff = verdict.diff
    for fault in verdict.faults:
        if fault.kind == "table":
            yield from tables.mends(diff, fault, donors)
    edits = fillings(diff, donors, verdict.faults)
    if edits:
        yield edits
    if len(edits) > 1:
        yield from ([edit] for edit in edits[:MAX_STEPS])


def fillings(diff: Comparison, donors: Donors, faults: Iterable[Fault]) -> list[Edit]:
    """An insertion for each gap that the donors can fill."""
    gaps = [fault.source for fault in faults if fault.is_gap and fault.source]
    is_small = sum(map(len, gaps)) <= SMALL_LOSS * len(diff.page.words)
    return [edit for gap in gaps if (edit := _fill(diff, gap, donors, is_small))]


def _fill(diff: Comparison, gap: range, donors: Donors, is_small: bool) -> Edit | None:
    if edit := tables.fill_from_lines(diff, gap, donors.author):
        return edit
    whole = diff.page.block_at(gap.start)[1]
    beside = (word for word in (gap.start - 1, gap.stop) if word in whole and diff.theirs.paired[word])
    is_cell_sized = len(gap) <= MAX_WORDS and diff.page.block_at(gap.start)[0].kind != "table"
    if is_cell_sized and any(_is_amid_a_table(diff, diff.theirs.partner[word]) for word in beside):
        return None  # The text has this block in cells, and nothing says which one lacks the words.
    excerpt = donors.passage(gap, is_small)
    return excerpt and insert(diff, gap, excerpt)


def _is_amid_a_table(diff: Comparison, word: int) -> bool:
    """Prose may have run into a table's last row."""
    table = diff.table_at(word)
    return table is not None and diff.words.starts[word] < table.rows[-1].start
