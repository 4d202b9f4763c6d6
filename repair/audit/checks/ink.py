"""Text that is drawn but not in the layer: judged by the length of its lines, and by a few that OCR read."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from conversion.boxes import enclose
from conversion.evidence import Box, Line
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.markup import enclosing, find_images
from repair.audit.page import Page
from repair.audit.scripts import count_scripts
from repair.audit.words import Words

LETTERS_PER_SQUARE = 1.8
"""Letters in a stretch of line as long as it is high, where no sample shows the page's own figure."""
LETTERS_PER_WORD = 5
MIN_EXPECTED = 30
"""Fewer letters' worth of ink may be a signature, a stamp or a logo."""
ROUGH_VOLUMES = (0.45, 3.0)
"""Bounds on the text's length, as a share of what the lines hold. Handwriting varies this much."""
SAMPLED_VOLUMES = (0.6, 1.7)
"""The same where samples give the page's own figure. Whole pages of print lie between 0.67 and 1.2."""
WHOLE_VOLUME = 0.85
"""The share from which a text that was cut off can still be all of the page."""
MIN_SURPLUS = 400
"""Letters. Line detection may miss a faint paragraph."""
MIN_SAMPLE_LETTERS = 12
"""A shorter sample matches any page by chance."""
SAME_LINE = 68
"""Similarity in percent. Misread copies of a line score above it, and other lines below."""
MIN_MISSING_SAMPLES = 2
"""One short sample may be a stamp or a label that a good conversion leaves out."""
MIN_WITNESSES = 3
"""Samples that can speak for a whole page."""
LETTERHEAD = 0.3
"""Share of the page's height in which lines above all the text that was converted may be a letterhead."""
FULL_LINE = 30
"""Letters. A missing sample this long is a line of the text itself."""
OCR_SCRIPTS = ("Latin", "CJK")


def _letters(text: str) -> str:
    return "".join(Words(text).keys)


def _squares(box: Box) -> float:
    thin, long = sorted((box[2] - box[0], box[3] - box[1]))
    return long / max(thin, 1)


def _volumes(page: Page) -> tuple[float, float]:
    return SAMPLED_VOLUMES if len(page.evidence.samples) >= MIN_WITNESSES else ROUGH_VOLUMES


def expected_letters(page: Page) -> float:
    """About how many letters the unread lines hold."""
    samples = page.evidence.samples
    rate = LETTERS_PER_SQUARE
    if len(samples) >= MIN_WITNESSES:
        rate = sum(len(_letters(line.text)) for line in samples) / sum(_squares(line.box) for line in samples)
    return rate * sum(map(_squares, page.unread))


def written_letters(seen: Comparison) -> int:
    """How many letters the text has beyond those of the layer."""
    images = find_images(seen.text)
    words = (word for run in seen.ours.runs() for word in run)
    return sum(
        len(seen.words.keys[word])
        for word in words
        if not (images and enclosing(images, seen.words.starts[word]))
    )


def match_samples(seen: Comparison, run: range | None = None) -> tuple[list[Line], list[Line]]:
    """The samples that the text has, and those that it lacks."""
    found: list[Line] = []
    missing: list[Line] = []
    keys = seen.words.keys[run.start : run.stop] if run else seen.words.keys
    text = "".join(keys) if seen.page.evidence.samples else ""
    for line in seen.page.evidence.samples:
        sample = _letters(line.text)
        if len(sample) >= MIN_SAMPLE_LETTERS:
            is_long_enough = len(text) >= len(sample) * SAME_LINE / 100
            is_found = is_long_enough and fuzz.partial_ratio(sample, text, score_cutoff=SAME_LINE)
            (found if is_found else missing).append(line)
    return found, missing


def missing_samples(seen: Comparison) -> list[Line]:
    """The samples that the text lacks and should have: not a letterhead, furniture or a figure's label."""
    found, missing = match_samples(seen)
    letterhead = min([LETTERHEAD * seen.page.evidence.height, *(line.box[1] for line in found)])
    return [line for line in missing if line.box in seen.page.unread and line.box[1] >= letterhead]


def is_borne_out(seen: Comparison) -> bool:
    """Whether the unread lines agree with the text in both length and wording."""
    found, missing = match_samples(seen)[0], missing_samples(seen)
    enough = min(MIN_WITNESSES, max(1, len(seen.page.unread)))
    return (
        len(found) >= enough
        and not missing
        and written_letters(seen) >= WHOLE_VOLUME * expected_letters(seen.page)
    )


def may_be_drawn(seen: Comparison, run: range) -> bool:
    """Whether unpaired words may be a reading of the unread lines, and so no invention."""
    unread = seen.page.evidence.unread
    if not unread or not seen.page.is_exact:
        return bool(unread)
    facing = seen.ours.facing(run, seen.theirs)
    if facing is not None and facing.start and facing.stop in seen.page.block_at(facing.start - 1)[1]:
        return False  # No picture stands in the middle of a paragraph.
    letters = sum(len(seen.words.keys[word]) for word in run)
    if letters > ROUGH_VOLUMES[1] * LETTERS_PER_SQUARE * sum(map(_squares, unread)):
        return False
    found, missing = match_samples(seen, run)
    return bool(found) or len(missing) < MIN_WITNESSES


def lacks_unread(page: Page, written: int) -> Iterator[Fault]:
    expected = expected_letters(page)
    # An earlier OCR's words stand for more or fewer letters than it found, so there the whole page is weighed.
    weighed = 0 if page.is_exact else sum(map(len, page.words.keys))
    if expected >= MIN_EXPECTED and written + weighed < _volumes(page)[0] * (expected + weighed):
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
    if not page.unread:
        return
    written, expected = written_letters(seen), expected_letters(page)
    found, missing = match_samples(seen)[0], missing_samples(seen)
    scripts = count_scripts(seen.words.keys).most_common(1)
    # OCR reads other scripts as look-alike nonsense, so its samples say nothing about them.
    if (
        scripts
        and scripts[0][0] not in OCR_SCRIPTS
        and not all(_is_plain_prose(line.text) for line in missing)
    ):
        missing = []
    full_lines = sum(len(_letters(line.text)) >= FULL_LINE for line in missing)
    if full_lines >= MIN_WITNESSES and not found and written and not any(seen.ours.paired):
        is_other_script = scripts and scripts[0][0] not in count_scripts(Words(missing[0].text).keys)
        message = f"The text has none of the page's sampled lines, such as {quote_text(missing[0].text)}."
        yield Fault(
            "wrong_script" if is_other_script else "invention", message, (0, end), len(seen.words), fix=""
        )
    elif short := list(lacks_unread(page, written)):
        yield short[0]._replace(span=(end, end))
    elif len(missing) >= MIN_MISSING_SAMPLES or full_lines:
        for line in missing:
            words = round(expected / LETTERS_PER_WORD / (len(found) + len(missing)))
            yield Fault(
                "omission", f"The line {quote_text(line.text)} is missing.", (end, end), words, box=line.box
            )
    elif written > _volumes(page)[1] * expected + MIN_SURPLUS and not page.words.keys:
        message = f"The text has {written} letters, but the page's lines hold only about {expected:.0f}."
        yield Fault("invention", message, (0, end), round((written - expected) / LETTERS_PER_WORD))


def _is_plain_prose(text: str) -> bool:
    """Misread Cyrillic or Greek comes out as capitals and digits mixed into words."""
    words = text.split()
    return sum(word.isascii() and word.isalpha() and word.islower() for word in words) >= 0.6 * len(words)
