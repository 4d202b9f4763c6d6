"""Figures, and the labels in them, which are no part of the prose."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise

from pagereader.blocks import Block, Box
from pagereader.boxes import area, enclose, holds_centre, merge_nearby
from pagereader.layout.furniture.wording import TEXT_SIGN
from pagereader.layout.headings import HEADING_SIZE
from pagereader.layout.paragraphs import PROSE_LETTERS
from pagereader.layout.parts import Part, part_of, rows_of
from pagereader.layout.patterns import CAPTION, ITEM, ends_sentence
from pagereader.runs import Sheet

LABELS = "they are the labels of a figure"
BACKGROUND = 0.7  # A picture over this share of the page is a scan or a backdrop, not a figure.
SMALLEST = 0.02  # Share of the page under which a picture is a logo or an icon.
MAX_FIGURES, MAX_SHAPES = 60, 1000
LABEL_REACH, PADDING, CAPTION_REACH = 1.5, 3, 4  # Ems.
SMALL_TEXT = 0.85  # Times the size of the text.
MIN_TICKS = MIN_LABELS = 4
DRAWING_LABELS, LABEL_SHARE = 20, 0.85  # The rest are its notes and its title block.
SCRAP = 9  # Letters.
TICK_LENGTH = 2.5  # Points. Shorter strokes are the corners of cells.
PROSE = 130  # Letters. Shapes around a longer text are a panel.
FIGURE_CAPTION = re.compile(r"(?i:fig|abb|scheme|chart|gr[aá]fico|gambar|рис|图|圖|図)")
TICK_ENDS = "0123456789%"
TICK = re.compile(r"[$€£]?(-?\d{1,9}(?:\.\d+)?)%?")


def mark_labels(parts: list[Part], pictures: list[Box], page: Box, body_size: float) -> None:
    """Short, small text among a figure's strokes. A picture that holds prose is only a panel."""
    figures = sorted((box for box in pictures if 30**2 < area(box) < BACKGROUND * area(page)), key=area)
    for figure in figures[-MAX_FIGURES:]:
        inside = [
            part for part in parts if part.role == "paragraph" and holds_centre(figure, part.box, body_size)
        ]
        if _are_set_as_text(inside, figure, body_size):
            continue
        labels = [part for part in inside if _is_slight(part, body_size)]
        if sum(len(part.lines) for part in labels) > 0.6 * sum(len(part.lines) for part in inside):
            for part in labels:
                part.role = "figure"


def _are_set_as_text(parts: list[Part], panel: Box, body_size: float) -> bool:
    """In the text's size, one under another from the panel's left side, as in a block on a slide."""
    return len(parts) > 1 and all(
        part.size > SMALL_TEXT * body_size and 0 < part.box[0] - panel[0] < PADDING * body_size
        for part in parts
    )


def _is_slight(part: Part, body_size: float) -> bool:
    return (
        part.size < HEADING_SIZE * body_size
        and max(len(line.text) for line in part.lines) < 1.5 * PROSE_LETTERS
        and len(part.text) < 3 * PROSE_LETTERS
        and not CAPTION.match(part.lines[0].text)
    )


def gather_labels(parts: list[Part], sheet: Sheet, body_size: float) -> list[tuple[list[Part], Part]]:
    """Each figure's labels, and the one part that they make, which is left out.

    Only a caption or an axis shows that shapes with words in them are a figure, and not a slide's text.
    """
    limit = BACKGROUND * sheet.width * sheet.height
    text = [part for part in parts if part.role in ("paragraph", "list_item") and len(part.text) > PROSE]
    tables = [part for part in parts if part.role == "table"]
    has_figure = any(part.role == "caption" and FIGURE_CAPTION.match(part.text) for part in parts)
    art = [
        box
        for boxes, others in (
            (sheet.drawings + _axes(sheet.rules, body_size), text),
            (
                sheet.fills
                + _line_art(sheet.rules if has_figure else [])
                + _plots(parts, sheet.rules, body_size),
                text + tables,
            ),
        )
        for box in boxes[:MAX_SHAPES]
        if area(box) < limit and not any(holds_centre(box, part.box) for part in others)
    ]
    images = [box for box in sheet.images[:MAX_SHAPES] if area(box) < limit]
    if not art and not images:
        return []
    prose = {(part.size, part.lines[0].font) for part in text}
    loose = [part for part in parts if _may_be_label(part, prose, body_size)]
    reach = LABEL_REACH * body_size
    found = []
    for region in merge_nearby([*art, *images, *(part.box for part in loose)], reach)[: MAX_FIGURES * 5]:
        shapes = [box for box in art if holds_centre(region, box)]
        bounds = [enclose(shapes)] if shapes else []
        labels = [part for part in loose if holds_centre(region, part.box)]
        has_axis, has_caption = bool(bounds) and _has_axis(labels), _has_caption(region, parts, body_size)
        if has_axis or has_caption:
            _demote_headings(parts, [*bounds, *(box for box in images if holds_centre(region, box))])
        if not has_axis:
            labels = [
                part
                for part in labels
                if has_caption
                and (
                    any(holds_centre(box, part.box, 2 * reach) for box in bounds)
                    or any(holds_centre(box, part.box) for box in images)
                )
            ]
        labels += _alike_beside(labels, loose, region, prose)
        own = set(labels)
        inside = [part for part in parts if part.role == "paragraph" and holds_centre(region, part.box)]
        # Among longer notes, the short ones are no more dispensable than those.
        if _length(labels) > _length(part for part in inside if part not in own):
            lines = list(chain(*rows_of([line for part in labels for line in part.lines])))
            whole = part_of(lines, "figure")
            whole.left_out, whole.box = LABELS, enclose([whole.box, *bounds])
            found.append((labels, whole))
            loose = [part for part in loose if part not in own]
    return found


def _alike_beside(
    labels: list[Part], loose: list[Part], region: Box, prose: set[tuple[float, str]]
) -> list[Part]:
    """Straight strokes may be all that joins a diagram's pieces, but its labels share a type."""
    types = {(part.size, part.lines[0].font) for part in labels} - prose
    return [
        part
        for part in (loose if types else ())
        if (part.size, part.lines[0].font) in types
        and region[1] - CAPTION_REACH * part.size < part.box[3]
        and part.box[1] < region[3]
        and part not in labels
    ]


def has_diagram(parts: list[Part], sheet: Sheet, body_size: float) -> bool:
    """Whether many labels stayed in the text. Only the strokes between them say how they are to be read."""
    limit = BACKGROUND * sheet.width * sheet.height
    labels = [
        part
        for part in parts
        if part.role in ("paragraph", "figure") and not part.left_out and len(part.text) < PROSE_LETTERS
    ]
    if len(labels) < MIN_LABELS:
        return False
    # Scraps all over the page are the remains of something that was not understood, whatever is drawn.
    scraps = [part for part in labels if len(part.text) <= SCRAP and not part.is_edge]
    if len(scraps) > MIN_LABELS and len({round(part.box[0] / body_size) for part in scraps}) >= MIN_LABELS:
        return True
    tables = [part.box for part in parts if part.role in ("table", "code")]
    strokes = [box for box in _line_art(sheet.rules) if not any(holds_centre(box, table) for table in tables)]
    art = [box for box in (sheet.drawings + sheet.images)[:MAX_SHAPES] + strokes if area(box) < limit]
    if not art:
        return False
    regions = merge_nearby([*art, *(part.box for part in labels)], LABEL_REACH * body_size)
    for region in sorted(regions, key=area)[-MAX_FIGURES:]:
        inside = [part for part in labels if holds_centre(region, part.box)]
        is_scattered = (
            len(inside) >= MIN_LABELS and len({round(part.box[0]) for part in inside}) >= MIN_LABELS - 1
        )
        if is_scattered and any(holds_centre(region, box) for box in art):
            return True
    return False


def is_drawing(parts: list[Part], sheet: Sheet) -> bool:
    """Whether a page with a diagram is nothing else, as a schematic is. A form's labels stand in columns."""
    text = [part for part in parts if part.role != "table"]
    labels = [part for part in text if len(part.text) < PROSE_LETTERS]
    return (
        len(labels) >= max(DRAWING_LABELS, LABEL_SHARE * len(text))
        and 2 * len(sheet.drawings) >= DRAWING_LABELS
        and 3 * len({round(part.box[0]) for part in labels}) > len(labels)
        and all(len(part.text) < 2 * PROSE for part in text)
    )


def _axes(rules: list[Box], body_size: float) -> list[Box]:
    """A chart may be nothing but straight strokes. Its ticks are shorter than any cell's side."""
    rules = rules[:MAX_SHAPES]
    ticks = [box for box in rules if TICK_LENGTH < max(box[2] - box[0], box[3] - box[1]) < body_size]
    frames = merge_nearby(rules, 1)[:MAX_FIGURES] if len(ticks) >= MIN_TICKS else []
    return [frame for frame in frames if sum(holds_centre(frame, tick) for tick in ticks) >= MIN_TICKS]


def _plots(parts: list[Part], rules: list[Box], body_size: float) -> list[Box]:
    """A frame with no ticks is known by the scale along it. Numbers inside it may be a table's."""
    numbers = [part for part in parts if part.role in ("paragraph", "figure") and part.text[-1] in TICK_ENDS]
    if len(numbers) < MIN_TICKS or not _has_axis(numbers):
        return []
    return [
        frame
        for frame in merge_nearby(rules[:MAX_SHAPES], 1)[:MAX_FIGURES]
        if min(frame[2] - frame[0], frame[3] - frame[1]) > CAPTION_REACH * body_size
        and not any(holds_centre(frame, part.box) for part in numbers)
    ]


def _line_art(rules: list[Box]) -> list[Box]:
    """A tree or a flow chart may be straight strokes too, more than a frame has."""
    walls = [box for box in rules[:MAX_SHAPES] if box[3] - box[1] > box[2] - box[0]]
    return [
        frame
        for frame in (merge_nearby(rules[:MAX_SHAPES], 1)[:MAX_FIGURES] if walls else ())
        if len({round(wall[0]) for wall in walls if holds_centre(frame, wall)}) >= MIN_LABELS
    ]


def _demote_headings(parts: list[Part], pictures: list[Box]) -> None:
    """A few large words in a figure head no section. More are its title."""
    for part in parts:
        is_word = part.role == "heading" and not part.depth and len(part.text) < PROSE_LETTERS
        if is_word and any(holds_centre(box, part.box) for box in pictures):
            part.role = "figure"


def _length(parts: Iterable[Part]) -> int:
    return sum(len(part.text) for part in parts)


def _may_be_label(part: Part, prose: set[tuple[float, str]], body_size: float) -> bool:
    if TEXT_SIGN.match(part.text) or ITEM.match(part.text):  # A source, or the caption of a part.
        return False
    if part.role == "figure":
        return True
    is_numbers = not any(map(str.isalpha, part.text))
    return (
        part.role in ("paragraph", "heading")
        and not (part.depth or part.is_edge)
        and (is_numbers or (_is_slight(part, body_size) and not ends_sentence(part.text)))
        and (is_numbers or (part.size, part.lines[0].font) not in prose)
        and (part.role == "paragraph" or part.size < 0.95 * body_size)
    )


def _has_axis(labels: list[Part]) -> bool:
    """Numbers in a row or a column that go up in equal steps."""
    ticks = [
        (line, float(number[1]))
        for part in labels
        for line in part.lines
        if (number := TICK.fullmatch(line.text.replace(",", "")))
    ]
    column = sorted(ticks, key=lambda tick: (round(tick[0].right / 6), -tick[0].top))
    row = sorted(ticks, key=lambda tick: (round(tick[0].bottom / 3), tick[0].left))
    for ordered in (column, row):
        steps = [round(after - before, 6) for (_, before), (_, after) in pairwise(ordered)]
        for start, step in enumerate(steps):
            # Steps of one along a row may be a questionnaire's answers, or the days of a calendar.
            if (
                step > 0
                and (step != 1 or ordered is column)
                and steps[start : start + MIN_TICKS - 1].count(step) == MIN_TICKS - 1
            ):
                return True
    return False


def _has_caption(region: Box, parts: list[Part], body_size: float) -> bool:
    left, top, right, bottom = region
    reach = CAPTION_REACH * body_size
    return any(
        part.role == "caption"
        and FIGURE_CAPTION.match(part.text)
        and part.box[0] < right
        and left < part.box[2]
        and top - reach < part.box[3]
        and part.box[1] < bottom + reach
        for part in parts
    )


def add_figures(blocks: list[Block], sheet: Sheet) -> None:
    """Gives each picture a block with no text, before its caption or else after what is above it."""
    page = sheet.width * sheet.height
    charts = [block.box for block in blocks if block.left_out == LABELS]
    pictures = [box for box in (sheet.images + sheet.drawings)[:MAX_SHAPES] if area(box) < BACKGROUND * page]
    regions = [box for box in merge_nearby(pictures + charts, 2) if area(box) > SMALLEST * page]
    for region in regions[:MAX_FIGURES]:
        left, top, right, bottom = region
        text = [block for block in blocks if block.kind != "figure" and not block.left_out]
        if any(
            len(block.text) > PROSE and holds_centre(region, block.box)
            for block in text
            if block.kind != "caption"
        ):
            continue
        column = [block for block in text if block.box[0] < right and left < block.box[2]]
        below = min(
            (each for each in column if each.box[3] > bottom), key=lambda each: each.box[1], default=None
        )
        above = max(
            (each for each in column if each.box[1] < top), key=lambda each: each.box[3], default=None
        )
        if below and (below.kind == "caption" or not above):
            place = blocks.index(below)
        else:
            place = blocks.index(above) + 1 if above else len(blocks)
        blocks.insert(place, Block("figure", "", region))
