"""Joins the halves of a paragraph, a caption or a note that a column's end or an inset broke."""

from pagereader.boxes import enclose
from pagereader.layout.flow import FLOWING, MAX_INDENT, MAX_INSETS, SLIGHT_LINES
from pagereader.layout.paragraphs import PROSE_LETTERS, ends_early, same_size
from pagereader.layout.parts import Part, TextLine
from pagereader.layout.patterns import CAPTION, breaks_off, ends_sentence, is_contents_entry

PITCH_CHANGE = 1.15  # Letters of one type differ less in their mean width.


def join_broken(parts: list[Part]) -> list[Part]:
    joined: list[Part] = []
    for part in parts:
        may_go_on = part.role == "paragraph" and not part.lines[0].is_labelled
        if may_go_on and (first_half := _caption_label(part, joined) or _first_half(part, joined)):
            _extend(first_half, part)
        else:
            joined.append(part)
    return joined


def _caption_label(part: Part, earlier: list[Part]) -> Part | None:
    """The "Table 2" that stands by itself before its words, or right over them."""
    if not earlier or earlier[-1].role != "caption" or not CAPTION.fullmatch(earlier[-1].text):
        return None
    label = earlier[-1]
    is_near = -2 * part.size < part.box[1] - label.box[3] < part.size
    return label if is_near and len(part.lines) <= SLIGHT_LINES and part.size < 1.1 * label.size else None


def _extend(part: Part, rest: Part) -> None:
    part.lines += rest.lines
    part.text = f"{part.text} {rest.text}"
    part.box = enclose([part.box, rest.box])


def join_asides(parts: list[Part]) -> list[Part]:
    """A caption's or a note's sentence goes on in the next column. Gives the parts that were taken in."""
    taken: list[Part] = []
    asides = [part for part in parts if part.role in ("caption", "footnote") and len(part.lines) > 1]
    for aside in asides[:MAX_INSETS]:
        for rest in sorted((part for part in parts if part.size == aside.size), key=lambda part: part.box[0]):
            if rest not in taken and not ends_sentence(aside.text) and _goes_on_in(aside, rest):
                _extend(aside, rest)
                taken.append(rest)
    return taken


def _goes_on_in(aside: Part, rest: Part) -> bool:
    """It is drawn next, or stands level and begins in the middle of a sentence."""
    first = rest.lines[0]
    if rest.role != "paragraph" or rest.box[0] < aside.box[2] or first.measured:
        return False
    is_level = abs(rest.box[1] - aside.box[1]) < rest.size / 2 and first.text[0].islower()
    return (is_level and aside.role == "footnote") or min(first.turns) == max(aside.lines[-1].turns) + 1


def _is_next_entry(first: TextLine, other: Part, skipped: int) -> bool:
    """Whether a line in lower case only follows the part in its column, as a manual's entries do."""
    last = other.lines[-1]
    is_text = other.role == "paragraph" and len(other.lines) > 2 and last.text[-1].isalpha()
    is_term = any(not mark.start for mark in first.marks)
    if (
        last.measured
        or last.text[-1] == ","
        or breaks_off(last.text)
        or (is_text and not (is_term or skipped))
    ):
        return False
    return first.top > last.middle and first.left < last.right and ends_early(last, first, last.margin)


def _may_be_note(other: Part, part: Part) -> bool:
    """On a scan, sizes are rough. A note ends the column before, in narrower letters or a whole sentence."""
    first = part.lines[0]
    if not (first.measured and first.text[0].islower() and first.bottom < other.box[1]):
        return False
    pitch, own_pitch = (
        min(line.letter_width for line in each.lines[:-1] or each.lines) for each in (other, part)
    )
    return own_pitch > PITCH_CHANGE * pitch or (
        len(other.lines) <= SLIGHT_LINES and ends_sentence(other.text)
    )


def _are_parted(last: TextLine, between: Part, first: TextLine) -> bool:
    """In one column, a sentence goes round a figure or a table, but does not leap over other text."""
    left, top, _, _ = between.box
    return (
        between.role in FLOWING
        and not first.measured
        and last.middle < top < first.top
        and all(abs(line.left - left) < MAX_INDENT * line.size for line in (last, first))
    )


def _first_half(part: Part, earlier: list[Part]) -> Part | None:
    first = part.lines[0]
    for skipped, other in enumerate(reversed(earlier[-MAX_INSETS:])):
        last = other.lines[-1]
        if other.role == "code" and not skipped:
            return None
        if (
            other.role in ("paragraph", "list_item", "code")
            and same_size(first, last)
            and len(other.text) >= PROSE_LETTERS
            and not _may_be_note(other, part)
        ):
            is_done = ends_sentence(last.text) or is_contents_entry(last.text)
            if other.role == "code" or is_done or _are_parted(last, earlier[-1], first):
                return None
            if first.text[0].islower():
                return None if _is_next_entry(first, other, skipped) else other
            filled = len(other.lines) > 1 and last.right > other.lines[-2].right - last.size
            flush = len(part.lines) > 1 and first.left < part.lines[1].left + first.size / 2
            return other if filled and flush and first.top < last.top and first.bold == last.bold else None
        # What stands right above it in its column is no inset, unless it is a caption or a table.
        is_above = (
            not skipped
            and 0 < first.top - last.top < 3 * first.size
            and abs(first.left - last.left) < 2 * first.size
        )
        if other.role in ("heading", "title", "formula") and not first.text[0].islower():
            return None
        if (other.role == "formula" and not skipped) or (
            is_above and other.role in ("heading", "paragraph", "list_item") and not first.measured
        ):
            return None
    return None
