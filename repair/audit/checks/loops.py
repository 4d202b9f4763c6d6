"""Loops, and sentences written twice. What the page itself repeats is neither."""

from collections.abc import Iterator
from itertools import pairwise

from repair.audit.checks import ink
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.repeats import Repeat, find_repeats
from repair.audit.words import is_number, is_telling

MIN_DOUBLED_WORDS = 5
"""A model may well repeat a shorter heading."""
MIN_DOUBLED_WORDS_ON_SCANS = 8
"""With no layer to ask, a short line twice is as likely to be a refrain."""
MIN_COPIED = 0.8
"""Share of a passage's word pairs that the text has elsewhere, when the passage is a copy."""
MIN_LOOP_WORDS = 12
MAX_VARIETY = 0.4
"""Distinct word pairs as a share of all pairs. Prose has over 0.8, and three copies have a third."""
MIN_BARE_LOOP = 500
"""Characters. Dot leaders, rules and the empty rows of a form repeat too, but for less than this."""
MIN_BARE_COPIES = 50
MIN_COPIES = 4
"""Copies of a phrase, or twice as many where only a number changes, that make a loop with no layer to ask."""
MIN_LOOP = 120
"""Characters. A shorter repeat is emphasis, or a row of equal cells."""


def check(seen: Comparison) -> Iterator[Fault]:
    faults = list(_beyond_the_layer(seen)) if seen.page.words.keys else []
    yield from faults
    longest_run = max(map(len, seen.ours.runs()), default=0)
    if longest_run < MIN_DOUBLED_WORDS_ON_SCANS and seen.words.longest_gap < MIN_BARE_LOOP:
        return
    for repeat in find_repeats(seen.text):
        overlaps = any(fault.span[0] < repeat.end and repeat.start < fault.span[1] for fault in faults)
        if not overlaps and (fault := _judge(seen, repeat)):
            yield fault


def _beyond_the_layer(seen: Comparison) -> Iterator[Fault]:
    """Unpaired passages that repeat themselves, or repeat what the layer has only once."""
    keys, page = seen.words.keys, seen.page
    known: set[tuple[str, str]] = set()
    for run in seen.ours.runs():
        if len(run) < MIN_DOUBLED_WORDS or sum(word in seen.alignment.added for word in run) < len(run) / 2:
            continue
        plain = [keys[word] for word in run if not is_number(keys[word]) and not seen.is_reworded(word)]
        if len(plain) < MIN_DOUBLED_WORDS:
            continue
        if not known:
            paired = (key for key, is_paired in zip(keys, seen.ours.paired, strict=True) if is_paired)
            known = set(pairwise(key for key in paired if not is_number(key)))
        pairs = list(pairwise(plain))
        is_copy = sum(pair in known for pair in pairs) >= MIN_COPIED * len(pairs)
        is_loop = len(plain) >= MIN_LOOP_WORDS and len(set(pairs)) <= MAX_VARIETY * len(pairs)
        if is_loop and (is_copy or (page.is_exact and not page.has_pictures and not page.evidence.unread)):
            yield seen.cut("loop", "The text loops on {}.", seen.surplus(run))
        elif is_copy and sum(map(is_telling, plain)) >= MIN_DOUBLED_WORDS - 1:
            # A heading that spans columns, or a cell that spans rows, is rightly written in each.
            is_spanning = seen.table_at(run.start) and not _is_doubled_in_a_cell(seen, run)
            if not is_spanning and not ink.may_be_drawn(seen, run):
                yield seen.cut("duplicate", "{} is written twice.", seen.surplus(run))


def _is_doubled_in_a_cell(seen: Comparison, run: range) -> bool:
    wider = (range(run.start - 1, run.stop), range(run.start, run.stop + 1))
    return any(one.start >= 0 and one.stop <= len(seen.words) and seen.is_in_one_cell(one) for one in wider)


def _judge(seen: Comparison, repeat: Repeat) -> Fault | None:
    words = seen.words.within(repeat.start, repeat.end)
    copies = seen.words.within(repeat.second, repeat.end)
    if seen.ours.paired.count(1, words.start, words.stop) > 0.75 * len(words):
        return None
    phrase = sum(
        len(key) > 1 or is_telling(key)
        for key in seen.words.keys[words.start : copies.start]
        if not is_number(key)
    )
    in_table = bool(copies) and seen.table_at(copies.start) is not None
    length = repeat.end - repeat.start
    if (
        phrase
        and not in_table
        and repeat.copies >= MIN_COPIES * (1 if repeat.is_exact else 2)
        and length >= MIN_LOOP
    ):
        is_loop = repeat.is_exact or phrase >= 3
    else:
        is_loop = length >= MIN_BARE_LOOP and repeat.copies >= MIN_BARE_COPIES / (1 + 2 * bool(phrase))
        is_loop = is_loop and (repeat.is_exact or repeat.end >= len(seen.text) - MIN_LOOP)
    is_doubled = (
        repeat.is_exact and phrase >= MIN_DOUBLED_WORDS_ON_SCANS and not in_table and not seen.page.is_exact
    )
    if not (is_loop or is_doubled) or _ink_has_room(seen, copies):
        return None
    what = quote_text(seen.text[repeat.start : repeat.second]).replace("“”", "empty cells")
    message = f"The text loops on {what}, {repeat.copies} times." if is_loop else f"{what} is written twice."
    kept = max(repeat.second, _end_of_paired(seen, words))
    return Fault("loop" if is_loop else "duplicate", message, (kept, repeat.end), max(1, len(copies)), fix="")


def _end_of_paired(seen: Comparison, words: range) -> int:
    last = seen.ours.paired.find(0, words.start, words.stop)
    return seen.words.ends[last - 1] if last > words.start else 0


def _ink_has_room(seen: Comparison, copies: range) -> bool:
    """On a scan, a repeat is real if the lines hold clearly more than the text would without it."""
    if not seen.page.unread or ink.missing_samples(seen):
        return False
    written, expected = ink.written_letters(seen), ink.expected_letters(seen.page)
    without = written - sum(len(seen.words.keys[word]) for word in copies)
    return without < ink.WHOLE_VOLUME * expected and written * ink.WHOLE_VOLUME <= expected
