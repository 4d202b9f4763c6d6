"""Formulas that are lost, or that differ from what the page's glyphs spell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from rapidfuzz.distance import Levenshtein, Prefix

from pagereader.markdown.extents import overlaps
from repair.audit.checks.omissions import is_aside
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.formula_edits import mend_latex
from repair.audit.formulas import Pair, extent_of, signs_of
from repair.audit.terms import Sign, Term

ORDER = 75
_OPPOSITES = {"subscript": "superscript", "denominator": "numerator"}
_ONE_SCRIPT = ((), ("subscript",), ("superscript",))
_BORDER = re.compile(r"\s\|\s|</?t[dhr]\b|\n\s*(?:#|[-*+] |\d+\. )")
"""Between cells, or ahead of a heading or an item."""


def check(diff: Comparison) -> Iterator[Fault]:
    is_all_placed = all(pair.theirs for pair in diff.formulas)
    for pair in diff.formulas:
        if pair.agrees or not pair.theirs or any(term.error for term in [*pair.ours, *pair.theirs]):
            continue
        printed = extent_of(pair.theirs)
        latex, source = diff.page.words.text[slice(*printed)], diff.page.words_at(printed)
        if diff.may_be_left_out(source.start) or overlaps(diff.page.guesses, printed):
            continue
        if _crosses_a_border(diff.page.words.text, pair.theirs):
            continue
        if pair.ours and _is_wrong(diff, pair):
            span, ours, theirs = extent_of(pair.ours), signs_of(pair.ours), signs_of(pair.theirs)
            written = diff.text[slice(*span)]
            message = f"The formula {quote_text(written)} {_difference(ours, theirs)}."
            wrong = Levenshtein.distance(*([sign[:2] for sign in side] for side in (ours, theirs)))
            fix = mend_latex(written, latex) if all(term.is_formula for term in pair.ours) else latex
            yield Fault("changed_formula", message, span, wrong, source, fix)
        elif is_all_placed and _is_lost(diff, pair, source) and (place := _place(diff, pair)):
            message = f"The formula {quote_text(latex)} is missing."
            yield Fault("omission", message, (place[0], place[0]), len(source), source, place[1])


def _crosses_a_border(text: str, some: Sequence[Term]) -> bool:
    return any(_BORDER.search(text, one.extent[1], later.extent[0]) for one, later in pairwise(some))


def _is_lost(diff: Comparison, pair: Pair, source: range) -> bool:
    """Signs alone may be written as punctuation, and a figure's labels are rightly left out."""
    is_worded = any(sign.text.isalnum() for sign in signs_of(pair.theirs))
    if pair.ours or not (pair.is_certain and is_worded) or is_aside(diff, source):
        return False
    block = diff.page.block_at(source.start)[0]
    return not any(formula.is_small and formula.markdown == block.text for formula in diff.page.formulas)


def _is_wrong(diff: Comparison, pair: Pair) -> bool:
    """Whether the page's LaTeX can take the place of the text's and lose nothing."""
    ours, theirs = signs_of(pair.ours), signs_of(pair.theirs)
    if not pair.is_one_formula or _crosses_a_border(diff.text, pair.ours):
        return False
    if diff.page.has_math and len(ours) > len(theirs):
        return False  # The text may have the rest of a formula that the reader could not put together.
    return _is_engine_error(ours, theirs) if all(term.is_formula for term in pair.ours) else pair.is_certain


def _is_engine_error(ours: list[Sign], theirs: list[Sign]) -> bool:
    """Whether they differ as engines err. In any other way, the reader may be the one that is wrong."""
    if Counter(sign.text for sign in ours) != Counter(sign.text for sign in theirs):
        return True
    if [sign.unadorned for sign in ours] == [sign.unadorned for sign in theirs]:
        return False
    is_swapped = Counter(map(_either_way_up, ours)) == Counter(map(_either_way_up, theirs))
    return is_swapped or all(map(_differs_by_a_script, ours, theirs))


def _either_way_up(sign: Sign) -> tuple[str, ...]:
    return sign.text, *(_OPPOSITES.get(place, place) for place in sign.path)


def _differs_by_a_script(one: Sign, other: Sign) -> bool:
    """At most: one of them has slipped into its line, or out of it."""
    shorter, longer = sorted((one.path, other.path), key=len)
    extra = longer[len(shorter) :]
    return one.text == other.text and longer[: len(shorter)] == shorter and extra in _ONE_SCRIPT


def _difference(ours: list[Sign], theirs: list[Sign]) -> str:
    same = sum(takewhile(bool, map(Sign.agrees_with, ours, theirs)))
    written, printed = (_described(side[same]) if same < len(side) else "nothing" for side in (ours, theirs))
    return f"has {written} where the page has {printed}"


def _described(sign: Sign) -> str:
    face = f"{sign.face} " if sign.face else ""
    return f"{face}“{sign.text}”" + "".join(f" in a {place}" for place in sign.path[::-1][:2])


def _place(diff: Comparison, pair: Pair) -> tuple[int, str] | None:
    """Where a lost formula goes, and its text with the breaks around it."""
    (position, after), (start, end) = pair.after, extent_of(pair.theirs)
    lead, latex = diff.page.words.text[after:start], diff.page.words.text[start:end]
    shared = Prefix.similarity(lead.rstrip(), diff.text[position : position + len(lead)])
    position, lead = position + shared, lead[shared:].strip("*_")
    if lead.strip():
        return None
    if not latex.startswith("\\["):
        return position, lead + latex if position else f"{latex} "
    ends_paragraph = not diff.text[position:].partition("\n\n")[0].strip()
    return position, "\n\n" * bool(position) + latex + "\n\n" * (not ends_paragraph)
