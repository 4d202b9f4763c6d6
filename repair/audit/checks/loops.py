"""Loops, and sentences written twice. What the page itself repeats is neither."""

from bisect import insort
from collections.abc import Iterator
from itertools import pairwise

from pagereader.markdown.extents import Extent, overlaps
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.repeats import Repeat, find_repeats
from repair.audit.words import is_lexical, is_number

ORDER = 20
MIN_DOUBLED_WORDS = 5
"""A model may well repeat a shorter heading."""
MIN_DOUBLED_WORDS_ON_SCANS = 8
"""With no layer to ask, a short line twice is as likely to be a refrain."""
MIN_COPIED = 0.8
"""Share of a passage's word pairs that the text has elsewhere, when the passage is a copy."""
MIN_LOOP_WORDS = 12
MAX_VARIETY = 0.4
"""Distinct word pairs as a share of all pairs. Prose has over 0.8, and three copies have a third."""
MIN_PRINTED = 0.75
"""Share of a repeat's words that the layer has, when the page itself repeats."""
PHRASE_LOOP = (4, 120)
"""Copies and characters from which a repeated phrase is a loop, and not emphasis."""
NUMBERED_LOOP = (8, 240)
"""A short list may well say the same of each number."""
ROW_LOOP = (16, 500)
"""Tables repeat their rows more than prose does."""
BARE_LOOP = (50, 500)
"""Dot leaders, rules and the empty cells of a form repeat more still."""


def check(diff: Comparison) -> Iterator[Fault]:
    faults = list(_beyond_the_layer(diff)) if diff.page.words.keys else []
    longest_run = max(map(len, diff.ours.runs()), default=0)
    if longest_run >= MIN_DOUBLED_WORDS_ON_SCANS or diff.words.longest_gap >= BARE_LOOP[1]:
        spans = [fault.span for fault in faults]
        for repeat in find_repeats(diff.text):
            if not overlaps(spans, (repeat.start, repeat.end)) and (fault := _judge(diff, repeat)):
                faults.append(fault)
                insort(spans, fault.span)
    yield from (fault._replace(span=_whole_rows(diff, fault.span)) for fault in faults)
    yield from _doubled_formulas(diff)


def _whole_rows(diff: Comparison, span: Extent) -> Extent:
    """A loop over rows may begin and end inside one. Such a row goes if most of it is in the loop."""
    start, end = span
    rows = [row for table in diff.tables for row in table.rows if row.start < end and start < row.end]
    if len(rows) < 2:
        return span
    first, last = rows[0], rows[-1]
    if first.start < start:
        start = first.start if 2 * (first.end - start) > first.end - first.start else rows[1].start
    if end < last.end:
        end = last.end if 2 * (end - last.start) > last.end - last.start else rows[-2].end
    return (start, end) if start < end else span


def _doubled_formulas(diff: Comparison) -> Iterator[Fault]:
    """LaTeX pairs with the layer too loosely to show a copy, so the layer's formulas are counted."""
    if not diff.page.is_exact or diff.page.unread or len(diff.math) < 2:
        return
    printed = [block.text for block in diff.page.blocks if block.kind == "formula"]
    if not printed or len(set(printed)) < len(printed):
        return
    for (start, end), (copy, copy_end) in pairwise(diff.math):
        formula = diff.text[start:end]
        is_copy = formula == diff.text[copy:copy_end] and diff.text[end:copy].isspace()
        if is_copy and formula.startswith(("\\[", "$$")):
            words = len(diff.words.within(copy, copy_end))
            yield Fault(
                "duplicate", f"{quote_text(formula)} is written twice.", (copy, copy_end), words, fix=""
            )


def _beyond_the_layer(diff: Comparison) -> Iterator[Fault]:
    """Unpaired passages that repeat themselves, or repeat what the layer has only once."""
    keys, page = diff.words.keys, diff.page
    known: set[tuple[str, str]] = set()
    for run in diff.ours.runs():
        if len(run) < MIN_DOUBLED_WORDS or sum(word in diff.alignment.added for word in run) < len(run) / 2:
            continue
        plain = [keys[word] for word in run if not is_number(keys[word]) and not diff.is_reworded(word)]
        if len(plain) < MIN_DOUBLED_WORDS or _may_span_cells(diff, run):
            continue
        if not known:
            paired = (key for key, is_paired in zip(keys, diff.ours.paired, strict=True) if is_paired)
            known = set(pairwise(key for key in paired if not is_number(key)))
        pairs = list(pairwise(plain))
        is_copy = sum(pair in known for pair in pairs) >= MIN_COPIED * len(pairs)
        is_loop = len(plain) >= MIN_LOOP_WORDS and len(set(pairs)) <= MAX_VARIETY * len(pairs)
        if is_loop and (is_copy or (page.is_exact and not page.has_pictures and not page.drawn_lines)):
            yield diff.cut("loop", "The text loops on {}.", diff.surplus(run))
        elif is_copy and sum(map(is_lexical, plain)) >= MIN_DOUBLED_WORDS - 1:
            is_header_again = diff.table_at(run.start) and not diff.row_of(run)
            if not is_header_again and not diff.drawn.may_hold(run):
                yield diff.cut("duplicate", "{} is written twice.", diff.surplus(run))


def _may_span_cells(diff: Comparison, run: range) -> bool:
    """A cell that spans columns or rows is rightly written in each of them."""
    table, row = diff.table_at(run.start), diff.row_of(run)
    if not table or not row or row.width > table.columns:
        return False
    wider = (range(run.start - 1, run.stop), range(run.start, run.stop + 1))
    return not any(
        one.start >= 0 and one.stop <= len(diff.words) and diff.is_in_one_cell(one) for one in wider
    )


def _judge(diff: Comparison, repeat: Repeat) -> Fault | None:
    """With no layer to ask, or no words in it, a repeat is judged by its length."""
    words = diff.words.within(repeat.start, repeat.end)
    copies = diff.words.within(repeat.second, repeat.end)
    first_copy = diff.words.keys[words.start : copies.start]
    phrase = sum(not is_number(key) and (len(key) > 1 or is_lexical(key)) for key in first_copy)
    in_table = bool(copies) and diff.table_at(copies.start) is not None
    least = (
        BARE_LOOP
        if not phrase
        else ROW_LOOP
        if in_table
        else PHRASE_LOOP
        if repeat.is_exact
        else NUMBERED_LOOP
    )
    is_loop = repeat.copies >= least[0] and repeat.end - repeat.start >= least[1]
    is_doubled = least is PHRASE_LOOP and phrase >= MIN_DOUBLED_WORDS_ON_SCANS and not diff.page.is_exact
    if not (is_loop or is_doubled) or _is_printed(diff, repeat, words) or diff.drawn.needs(copies):
        return None
    what = quote_text(diff.text[repeat.start : repeat.second]).replace("“”", "empty space")
    message = f"The text loops on {what}, {repeat.copies} times." if is_loop else f"{what} is written twice."
    first_unpaired = diff.ours.paired.find(0, words.start, words.stop)
    kept = max(repeat.second, diff.words.ends[first_unpaired - 1] if first_unpaired > words.start else 0)
    return Fault("loop" if is_loop else "duplicate", message, (kept, repeat.end), len(copies), fix="")


def _is_printed(diff: Comparison, repeat: Repeat, words: range) -> bool:
    if not words:
        return diff.page.words.longest_gap >= MIN_PRINTED * (repeat.end - repeat.start)
    return sum(word not in diff.alignment.added for word in words) > MIN_PRINTED * len(words)
