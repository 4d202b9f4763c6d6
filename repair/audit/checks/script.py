"""Text in a writing system that the page does not use."""

from collections.abc import Iterator
from itertools import groupby

from repair.audit.comparison import Comparison, Fault
from repair.audit.scripts import count_scripts, script_of

ORDER = 40
MIN_LETTERS = 4
"""Fewer letters may be a symbol that a model drew with a look-alike."""
MIN_LETTERS_BESIDE_PICTURES = 40
"""A logo or a photograph may hold a few words in any script."""


def check(diff: Comparison) -> Iterator[Fault]:
    if not diff.page.is_exact or not diff.page.words.keys:
        return
    keys, printed = diff.words.keys, None
    least = MIN_LETTERS_BESIDE_PICTURES if diff.page.has_pictures else MIN_LETTERS
    for run in diff.ours.runs():
        # A page's Greek may be drawn by a symbol font, and Latin may be the markup of any language.
        if all(key.isascii() for key in keys[run.start : run.stop]) and len(run) < least * 2:
            continue
        printed = printed or count_scripts(diff.page.words.keys)
        lettered = [word for word in run if keys[word][0].isalpha() and not diff.is_reworded(word)]
        for script, group in groupby(lettered, lambda word: script_of(keys[word][0])):
            words = list(group)
            letters = sum(len(keys[word]) for word in words if script != "Greek" or len(keys[word]) > 3)
            if script not in printed and letters >= least and not diff.drawn.may_hold(run):
                message = f"{{}} is in {script} script, which the page does not use."
                yield diff.cut("wrong_script", message, range(words[0], words[-1] + 1))
