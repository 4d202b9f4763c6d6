"""Lays out text that is upright and reads from the left."""

from msgspec.structs import replace

from pagereader.blocks import Block
from pagereader.evidence import Hazard
from pagereader.layout.continuing import join_asides, join_broken
from pagereader.layout.edges import may_be_running_head
from pagereader.layout.figures import gather_labels, has_diagram, is_drawing, mark_labels
from pagereader.layout.flow import are_interleaved, goes_back, in_order, notes_last
from pagereader.layout.formulas import (
    find_displays,
    has_inline_math,
    has_unread_display,
    mark_scattered_formulas,
)
from pagereader.layout.furniture import PageMetrics, mark_furniture
from pagereader.layout.index import index_entries
from pagereader.layout.joining import Joiner
from pagereader.layout.labels import attach_labels
from pagereader.layout.line_numbers import line_numbers
from pagereader.layout.lines import join_runs
from pagereader.layout.listings import find_listings
from pagereader.layout.lists import end_items, fit_bullets, nest, write_dots, write_ordinals
from pagereader.layout.paragraphs import cut_paragraphs, stack_lines
from pagereader.layout.parts import Part, TextLine, part_of, without
from pagereader.layout.roles import mark_roles
from pagereader.layout.rules import whole_rules
from pagereader.layout.slides import by_columns, mark_divider, mark_slide, navigation, text_size
from pagereader.layout.stated_headings import cut_off_headings, mark_entries, mark_stated_headings
from pagereader.layout.tables import find_tables
from pagereader.layout.tables.missed import has_missed_table
from pagereader.layout.tidying import tidy_headings
from pagereader.layout.wording import block_of
from pagereader.runs import Sheet

TYPED_RULE = 0.45  # Of the page's width. A blank in a form is shorter.
SCANT = 120  # Letters. So few beside a listing may all be headings.
SLIDE_MEASURE = 0.85  # Of its width. No line of a slide may be as long as it could.


def arrange(
    runs: list[TextLine], turned: list[TextLine], sheet: Sheet, mirrored: bool
) -> tuple[list[tuple[Part, Block]], list[Hazard]]:
    """`turned` is text at other angles. Tables take what lies in their cells, and the rest is left out."""
    level, upright = whole_rules(sheet.rules)
    numbers = line_numbers(runs)
    runs = without(numbers, runs)
    insets = find_displays(runs)
    write_dots(sheet.dots, without(_lines_in(insets), runs))
    insets += find_listings(without(_lines_in(insets), runs), upright)
    runs = without(_lines_in(insets), runs)
    typed = [
        run for run in runs if run.right - run.left > TYPED_RULE * sheet.width and not run.text.strip("_")
    ]
    runs = without(typed, runs) or runs
    fit_bullets(runs)
    lines = join_runs(runs, upright, mirrored)
    bar = navigation(lines, sheet)
    is_scant = sum(len(line.text) for line in lines) < (1 if sheet.may_be_slide else SCANT)
    body_size = text_size(lines + _lines_in(insets) * is_scant, bar, sheet)
    joiner = Joiner((line.text for line in lines), (line.text for line in lines if line.measured))

    tables, doubtful_cells = find_tables(without(bar, lines), turned, (level, upright), sheet, joiner)
    lines = attach_labels(without(_lines_in(tables), lines), sheet.height, mirrored)
    write_ordinals(sheet.dots + sheet.drawings + sheet.images, lines)
    stacks = stack_lines(lines, [inset.box for inset in insets])
    groups = [cut_off_headings(group, sheet.bookmarks) for group in cut_paragraphs(stacks)]
    groups = [entries or group for entries, group in zip(index_entries(stacks), groups, strict=True)]
    groups += [[whole] for whole in tables + insets]

    parts = [part for group in groups for part in group]
    mark_labels(parts, sheet.images + sheet.drawings, (0, 0, sheet.width, sheet.height), body_size)
    page = PageMetrics(parts, level, upright, sheet.width, sheet.height, body_size)
    mark_furniture(page)
    text = mark_slide(parts, bar, sheet, body_size)
    mark_entries(text, sheet.jumps)
    mark_stated_headings(text, sheet.bookmarks)
    mark_roles(parts, level, sheet.height, body_size)
    mark_scattered_formulas(parts, level)

    furniture = sorted((part for part in parts if part.role == "furniture"), key=lambda part: part.box[1])
    headers = [part for part in furniture if part.box[1] < sheet.height / 2]
    continued = join_asides(parts)
    figures = gather_labels([part for part in parts if part not in continued], sheet, body_size)
    taken = {*furniture, *continued, *(label for labels, _ in figures for label in labels)}
    groups = [kept for group in groups if (kept := [part for part in group if part not in taken])]
    groups += [[whole] for _, whole in figures]
    ordered, doubtful = in_order(groups, level + [run.box for run in typed], body_size)
    ordered = by_columns(ordered, sheet)
    is_diagram = has_diagram(ordered, sheet, body_size)
    found: dict[Hazard, bool] = {
        "display_math": has_unread_display(parts),
        "inline_math": has_inline_math(parts),
        "hard_table": doubtful_cells or has_missed_table(ordered, level),
        "doubtful_order": doubtful or goes_back(ordered) or are_interleaved(runs) or is_diagram,
        "drawing": is_diagram and is_drawing(ordered, sheet),
    }
    ordered = tidy_headings(ordered, sheet.height, body_size)
    mark_divider(ordered, sheet)
    if ordered and ordered[-1].role == "heading" and ordered[-1].lines[0].measured:
        ordered[-1].role = "paragraph"  # Large writing at the end of a scan is a signature.
    ordered = notes_last(ordered)
    end_items(ordered)
    head = int(may_be_running_head(ordered, sheet.height))
    ordered = ordered[:head] + join_broken(ordered[head:])
    nest(ordered)
    parts = headers + ordered + furniture[len(headers) :]
    if numbers:
        parts.append(replace(part_of(numbers, "furniture"), left_out="they number the lines of the text"))
    measure = max((line.right - line.left for line in lines), default=0)
    measure = max(measure, SLIDE_MEASURE * sheet.width * sheet.may_be_slide)
    blocks = [(part, block_of(part, joiner, body_size, measure)) for part in parts]
    return blocks, [hazard for hazard, present in found.items() if present]


def _lines_in(parts: list[Part]) -> list[TextLine]:
    return [line for part in parts for line in part.lines]
