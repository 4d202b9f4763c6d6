"""Numbers and words that differ from a trusted text layer, where their place leaves no doubt."""

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import OSA, Levenshtein

from repair.audit.comparison import Comparison, Fault
from repair.audit.words import is_number

ORDER = 80
MAX_IN_A_ROW = 6
"""More differing words in a row are another passage, not misreadings one by one."""
NEARBY = 20
"""Words within which the parts of a formula or a row may have changed places."""
MIN_LETTERS = 4
"""A shorter word is one slip away from too many others."""
MIN_SIMILARITY = 0.7
"""Two letters in seven may be wrong before it is another word."""
MIN_SAME_SLIPS = 3
"""Different words with the same slip. Two can be chance."""
_LIGATURES = re.compile("ff[il]|f[filtj]|t[tih]|[sc]t")


def changed_words(seen: Comparison) -> Iterator[tuple[int, int]]:
    """Each of our words that stands where the layer has another."""
    if not seen.page.is_exact:
        return
    for run in seen.ours.runs():
        facing = seen.ours.facing(run, seen.theirs)
        if facing is not None and len(facing) == len(run) <= MAX_IN_A_ROW:
            yield from zip(run, facing, strict=True)
        elif len(run) <= NEARBY:
            yield from ((word, other) for word in run if (other := _twin(seen, word, run)) is not None)


def _twin(seen: Comparison, word: int, run: range) -> int | None:
    """Where the order differs, as in a fraction: the only lost number nearby that is one digit away."""
    key, keys = seen.words.keys[word], seen.page.words.keys
    if len(key) < 2 or not is_number(key) or word not in seen.alignment.added:
        return None
    anchors = [seen.ours.partner[at] for at in (run.start - 1, run.stop) if 0 <= at < len(seen.words)]
    twins = {
        other
        for anchor in anchors
        for other in range(anchor - NEARBY, anchor + NEARBY)
        if other in seen.alignment.lost
        and len(keys[other]) == len(key)
        and is_number(keys[other])
        and Levenshtein.distance(keys[other], key) == 1
    }
    beside = {seen.ours.partner[word + step] - step for step in (-1, 1) if 0 <= word + step < len(seen.words)}
    twins = twins & beside or twins
    return twins.pop() if len(twins) == 1 else None


def check(seen: Comparison) -> Iterator[Fault]:
    layer = seen.page.words
    changes = [
        (word, other)
        for word, other in changed_words(seen)
        if seen.page.block_at(other)[0].kind not in ("figure", "furniture")
    ]
    misread = [change for change in changes if _is_other_word(seen, *change)]
    if _has_broken_font(seen, misread):
        return
    for word, other in changes:
        is_word = (word, other) in misread and not _is_typing_error(seen, word, other)
        if is_word or _is_other_number(seen, word, other):
            ours, theirs = seen.words.written(word), layer.written(other)
            yield Fault(
                "changed_word" if is_word else "changed_number",
                f"The text has “{ours}” where the page has “{theirs}”.",
                seen.words.span(range(word, word + 1)),
                1,
                range(other, other + 1),
                theirs,
            )


def _is_other_number(seen: Comparison, word: int, other: int) -> bool:
    ours, theirs = seen.words.keys[word], seen.page.words.keys[other]
    # Raised digits are often a symbol font's doing, and a footnote's number may be counted anew.
    if not (is_number(ours) and seen.page.words.written(other)[0].isdecimal()):
        return False
    if any(
        ours.replace(",", mark).lstrip("0") == theirs.replace(",", mark).lstrip("0") for mark in (".", "")
    ):
        return False
    is_lost, is_added = other in seen.alignment.lost, word in seen.alignment.added
    # A formula's parts are drawn in another order than they are written, so there a place proves less.
    if seen.is_reworded(word) or seen.page.block_at(other)[0].kind == "formula":
        return len(ours) == len(theirs) > 1 and is_lost and is_added
    return is_lost or is_added or seen.table_at(word) is not None


def _is_other_word(seen: Comparison, word: int, other: int) -> bool:
    ours, theirs = seen.words.keys[word], seen.page.words.keys[other]
    if (
        min(len(ours), len(theirs)) < MIN_LETTERS
        or not (ours.isalpha() and seen.page.words.written(other).isalpha())
        or ours.isascii() != theirs.isascii()
        or "\u0590" <= theirs[0] <= "\u0dff"  # Layers misplace these scripts' ligatures and vowels.
        or _lost_a_ligature(ours, theirs)
        or theirs[2:].endswith(ours)  # The layer ran a symbol into the word.
        or seen.is_reworded(word)
        or seen.page.block_at(other)[0].kind == "formula"
    ):
        return False
    if Levenshtein.normalized_similarity(ours, theirs) >= MIN_SIMILARITY:
        return True
    is_alone = 0 < word < len(seen.words) - 1 and seen.ours.paired[word - 1] and seen.ours.paired[word + 1]
    return bool(is_alone) and other in seen.alignment.lost and word in seen.alignment.added


def _lost_a_ligature(ours: str, theirs: str) -> bool:
    """A font may map a ligature to nothing or to one stray letter, and then the model is right."""
    return any(
        re.fullmatch(f"{ours[: match.start()]}.?{ours[match.end() :]}", theirs)
        for match in _LIGATURES.finditer(ours)
    )


def _has_broken_font(seen: Comparison, changes: list[tuple[int, int]]) -> bool:
    """A model's slips differ from word to word, while a wrongly mapped letter is always the same slip."""
    slips = Counter(
        slip
        for ours, theirs in {(seen.words.keys[word], seen.page.words.keys[other]) for word, other in changes}
        for slip in {
            (ours[step.src_start : step.src_end], theirs[step.dest_start : step.dest_end])
            for step in Levenshtein.opcodes(ours, theirs)
            if step.tag != "equal"
        }
    )
    return max(slips.values(), default=0) >= max(MIN_SAME_SLIPS, len(changes) / 3)


def _is_typing_error(seen: Comparison, word: int, other: int) -> bool:
    """Whether the model only put the author's spelling right, by the letter triples that the page uses."""
    ours, keys = seen.words.keys[word], seen.page.words.keys
    if OSA.distance(ours, keys[other]) > 1:
        return False
    rest = f" {' '.join(key for key in keys if key != keys[other])} "
    is_name = seen.words.written(word)[0].isupper() and not seen.words.pause(word)
    if f" {ours} " not in rest and (is_name or keys.count(keys[other]) > 1):
        return False  # A name or a term, which the page spells in one way only.
    if len(ours) > len(keys[other]):
        return True  # Typists drop letters, while models hardly ever add one to a common word.

    def strangeness(key: str) -> int:
        return sum(
            f" {key} "[at : at + length] not in rest
            for length in (2, 3, 4)
            for at in range(len(key) + 3 - length)
        )

    return strangeness(ours) <= strangeness(keys[other])
