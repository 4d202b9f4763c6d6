"""Gives the reader's text a model's LaTeX for the formulas that the reader could not put together."""

from collections.abc import Iterator, Sequence

from pagereader.markdown.extents import Edit, overlaps
from repair.audit.formulas import extent_of, signs_of
from repair.audit.verdict import Verdict


def borrowed_formulas(text: str, answers: Sequence[Verdict]) -> Iterator[Edit]:
    """Only those that have the very symbols of the page, so that the model says no more than their places."""
    for answer in answers:
        diff, page = answer.diff, answer.page
        for pair in diff.formulas if page.has_math else ():
            if not (pair.ours and pair.theirs and all(one.is_formula and not one.error for one in pair.ours)):
                continue
            extent = extent_of(pair.theirs)
            is_plain = page.block_at(page.words_at(extent).start)[0].kind == "formula" and not overlaps(
                page.math, extent
            )
            ours, theirs = (sorted(sign.text for sign in signs_of(side)) for side in (pair.ours, pair.theirs))
            printed = page.words.text[slice(*extent)]
            if (is_plain or extent in page.guesses) and ours == theirs and text.count(printed) == 1:
                start, written = text.index(printed), diff.text[slice(*extent_of(pair.ours))]
                yield Edit(start, start + len(printed), written, answer.engine.name)
