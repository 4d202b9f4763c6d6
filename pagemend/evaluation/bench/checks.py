"""The text tests. Each returns why it fails, or None."""

import re

from fuzzysearch import find_near_matches
from rapidfuzz import fuzz

from pagemend.evaluation.bench.cases import Absent, Baseline, Order, Phrase, Present
from pagemend.evaluation.bench.text import count_letters, normalize

LEAST_SHARE_OF_TEXT_LAYER = 0.5
"""An absence earns nothing on output that has dropped most of the page."""
LONGEST_REPEATED_UNIT = 5
"""Characters; from olmOCR-Bench, as is the list below: Chinese, Japanese and emoji."""
_DISALLOWED = re.compile(
    "[\u4e00-\u9fff\u3040-\u30ff\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f1e0-\U0001f1ff]"
)
_IMAGE = re.compile(r"!\[.*?\]\(.*?\)")


def _holds(case: Phrase, output: str) -> bool:
    phrase, text = normalize(case.text), normalize(output)
    if not case.case_sensitive:
        phrase, text = phrase.lower(), text.lower()
    if case.first_n or case.last_n:
        text = text[: case.first_n or 0] + (text[-case.last_n :] if case.last_n else "")
    return fuzz.partial_ratio(phrase, text) / 100 >= 1 - case.max_diffs / len(phrase)


def check_present(case: Present, output: str) -> str | None:
    # A partial match is symmetric, so a scrap of the phrase would count as all of it.
    long_enough = len(normalize(output)) >= len(normalize(case.text)) - case.max_diffs
    return None if long_enough and _holds(case, output) else f"{case.text!r} is missing"


def check_absent(case: Absent, output: str, letters_in_text_layer: int) -> str | None:
    if count_letters(output) < max(1, letters_in_text_layer * LEAST_SHARE_OF_TEXT_LAYER):
        return "most of the page is missing"
    return f"{case.text!r} is there" if _holds(case, output) else None


def check_order(case: Order, output: str) -> str | None:
    starts = []
    for phrase in (case.before, case.after):
        matches = find_near_matches(normalize(phrase), normalize(output), max_l_dist=case.max_diffs)
        if not matches:
            return f"{phrase!r} is missing"
        starts.append([match.start for match in matches])
    return None if min(starts[0]) < max(starts[1]) else f"{case.before!r} comes after {case.after!r}"


def check_baseline(case: Baseline, output: str) -> str | None:
    if case.max_length is not None:
        letters = count_letters(_IMAGE.sub("", output) if case.max_length_skips_image_alt_tags else output)
        return f"{letters} letters stand on a blank page" if letters > case.max_length else None
    if not count_letters(output):
        return "there is no text"
    text = " ".join(output.split())
    for size in range(1, LONGEST_REPEATED_UNIT + 1):
        if len(text) >= size and text.endswith(text[-size:] * (case.max_repeats + 1)):
            return f"the text ends in a loop of {text[-size:]!r}"
    if case.check_disallowed_characters and (stray := _DISALLOWED.search(output)):
        return f"the text holds {stray[0]!r}"
    return None
