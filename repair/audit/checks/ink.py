"""Text that is drawn but not in the layer: judged by the length of its lines, and by a few that OCR read."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from conversion.boxes import enclose
from conversion.evidence import Box, Line
from repair.audit.checks.script import count_scripts
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.page import Page
from repair.audit.words import Words

LETTERS_PER_SQUARE = 1.8
"""Letters in a stretch of line as long as it is high, where no sample shows the page's own figure."""
LETTERS_PER_WORD = 5
MIN_EXPECTED = 30
"""Fewer letters' worth of ink may be a signature, a stamp or a logo."""
MIN_VOLUME, MAX_VOLUME = 0.45, 2.5
"""The text's length as a share of what the lines hold. Whole pages fall well between the two."""
WHOLE_VOLUME = 0.85
"""The share from which a text that was cut off can still be all of the page."""
MIN_SURPLUS = 400
"""Letters. Line detection may miss a faint paragraph."""
MIN_SAMPLE_LETTERS = 12
"""A shorter sample matches any page by chance."""
SAME_LINE = 68
"""Similarity in percent. Misread copies of a line score above it, and other lines below."""
MIN_MISSING_SAMPLES = 2
"""One sample may be a stamp or a label that a good conversion leaves out."""
MIN_WITNESSES = 3
"""Samples that can speak for a whole page."""
OCR_SCRIPTS = ("Latin", "CJK")


def _letters(text: str) -> str:
    return "".join(Words(text).keys)


def _squares(box: Box) -> float:
    thin, long = sorted((box[2] - box[0], box[3] - box[1]))
    return long / max(thin, 1)


def expected_letters(page: Page) -> float:
    """About how many letters the unread lines hold."""
    samples = page.evidence.samples
    rate = LETTERS_PER_SQUARE
    if len(samples) >= MIN_WITNESSES:
        rate = sum(len(_letters(line.text)) for line in samples) / sum(_squares(line.box) for line in samples)
    return rate * sum(map(_squares, page.unread))


def written_letters(seen: Comparison) -> int:
    """How many letters the text has beyond those of the layer."""
    return sum(len(seen.words.keys[word]) for run in seen.ours.runs() for word in run)


def match_samples(seen: Comparison) -> tuple[list[Line], list[Line]]:
    """The samples that the text has, and those that it lacks."""
    found: list[Line] = []
    missing: list[Line] = []
    if not seen.page.evidence.samples:
        return found, missing
    text = "".join(seen.words.keys)
    for line in seen.page.evidence.samples:
        sample = _letters(line.text)
        if len(sample) < MIN_SAMPLE_LETTERS:
            continue
        if len(text) >= len(sample) * SAME_LINE / 100 and fuzz.partial_ratio(
            sample, text, score_cutoff=SAME_LINE
        ):
            found.append(line)
        elif not seen.page.in_margin(line.box):
            missing.append(line)
    return found, missing


def is_borne_out(seen: Comparison) -> bool:
    """Whether the unread lines agree with the text in both length and wording."""
    found, missing = match_samples(seen)
    enough = min(MIN_WITNESSES, max(1, len(seen.page.unread)))
    return (
        len(found) >= enough
        and not missing
        and written_letters(seen) >= WHOLE_VOLUME * expected_letters(seen.page)
    )


def lacks_unread(page: Page, written: int) -> Iterator[Fault]:
    expected = expected_letters(page)
    if expected >= MIN_EXPECTED and written < MIN_VOLUME * expected:
        message = (
            f"{len(page.unread)} lines that the text layer lacks hold about {expected:.0f} letters, "
            f"but the text has {written} for them."
        )
        yield Fault(
            "omission",
            message,
            (0, 0),
            round((expected - written) / LETTERS_PER_WORD),
            box=enclose(page.unread),
        )


def check(seen: Comparison) -> Iterator[Fault]:
    page, end = seen.page, len(seen.text)
    if not page.evidence.unread:
        return
    written, expected = written_letters(seen), expected_letters(page)
    found, missing = match_samples(seen)
    scripts = count_scripts(seen.words.keys).most_common(1)
    # OCR reads other scripts as look-alike nonsense, so its samples say nothing about them.
    if (
        scripts
        and scripts[0][0] not in OCR_SCRIPTS
        and not all(_is_plain_prose(line.text) for line in missing)
    ):
        missing = []
    if len(missing) >= MIN_WITNESSES and not found and written and not any(seen.ours.paired):
        is_other_script = scripts and scripts[0][0] not in count_scripts(Words(missing[0].text).keys)
        message = f"The text has none of the page's sampled lines, such as {quote_text(missing[0].text)}."
        yield Fault(
            "wrong_script" if is_other_script else "invention", message, (0, end), len(seen.words), fix=""
        )
    elif short := list(lacks_unread(page, written)):
        yield short[0]._replace(span=(end, end))
    elif len(missing) >= MIN_MISSING_SAMPLES:
        for line in missing:
            words = round(expected / LETTERS_PER_WORD / (len(found) + len(missing)))
            yield Fault(
                "omission", f"The line {quote_text(line.text)} is missing.", (end, end), words, box=line.box
            )
    elif written > MAX_VOLUME * expected + MIN_SURPLUS and not page.words.keys:
        message = f"The text has {written} letters, but the page's lines hold only about {expected:.0f}."
        yield Fault("invention", message, (0, end), round((written - expected) / LETTERS_PER_WORD))


def _is_plain_prose(text: str) -> bool:
    """Misread Cyrillic or Greek comes out as capitals and digits mixed into words."""
    words = text.split()
    return sum(word.isascii() and word.isalpha() and word.islower() for word in words) >= 0.6 * len(words)
