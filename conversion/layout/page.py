"""Lays out text that is upright and reads from the left."""

from conversion.evidence import Hazard
from conversion.layout.flow import in_order, is_doubtful, join_broken
from conversion.layout.formulas import has_inline_math
from conversion.layout.furniture import mark_furniture
from conversion.layout.lines import join_runs
from conversion.layout.markdown import Joiner, escape, escape_paragraph
from conversion.layout.paragraphs import cut_paragraphs, stack_lines
from conversion.layout.parts import Part, TextLine, usual_size
from conversion.layout.patterns import BULLET, SECTION
from conversion.layout.roles import TITLE_SIZE, mark_labels, mark_roles
from conversion.layout.rules import whole_rules
from conversion.layout.tables.aligned import aligned_tables
from conversion.layout.tables.ruled import ruled_tables
from conversion.runs import Sheet


def arrange(runs: list[TextLine], sheet: Sheet, mirrored: bool) -> tuple[list[Part], list[Hazard]]:
    level, upright = whole_rules(sheet.rules)
    lines = join_runs(runs, upright, mirrored)
    body_size = usual_size(lines)
    joiner = Joiner(line.text for line in lines)

    tables = ruled_tables(lines, level, upright, joiner)
    stacks = stack_lines(_outside(tables, lines))
    if aligned := aligned_tables(stacks, level, joiner):
        tables += aligned
        stacks = stack_lines(_outside(tables, lines))
    groups = [cut_paragraphs(stack) for stack in stacks] + [[table] for table in tables]

    parts = [part for group in groups for part in group]
    mark_furniture(parts, sheet.height, body_size)
    mark_labels(parts, sheet.images + sheet.drawings, (0, 0, sheet.width, sheet.height), body_size)
    mark_roles(parts, sheet.height, body_size)

    furniture = sorted((part for part in parts if part.role == "furniture"), key=lambda part: part.box[1])
    headers = [part for part in furniture if part.box[1] < sheet.height / 2]
    groups = [kept for group in groups if (kept := [part for part in group if part.role != "furniture"])]
    ordered = in_order(groups)
    found: dict[Hazard, bool] = {
        "display_math": any(part.role == "math" for part in parts),
        "inline_math": has_inline_math(parts),
        "hard_table": any(table.hard for table in tables),
        "doubtful_order": is_doubtful(ordered),
    }
    parts = headers + join_broken(ordered) + furniture[len(headers) :]
    for part in parts:
        part.markdown = part.markdown or _markdown(part, joiner, body_size)
    return parts, [hazard for hazard, present in found.items() if present]


def _outside(tables: list[Part], lines: list[TextLine]) -> list[TextLine]:
    taken = {line for table in tables for line in table.lines}
    return [line for line in lines if line not in taken]


def _markdown(part: Part, joiner: Joiner, body_size: float) -> str:
    text = joiner.join([line.text for line in part.lines])
    if part.role == "title":
        return f"# {escape(text)}"
    if part.role == "heading":
        numbered = SECTION.match(text)
        depth = (
            numbered[1].count(".")
            if numbered
            else part.size < (1 + TITLE_SIZE) / 2 * body_size and not text.isupper()
        )
        return f"{'#' * min(2 + depth, 6)} {escape(text)}"
    if part.role == "list" and (bullet := BULLET.match(text)):
        return f"- {escape_paragraph(text[bullet.end() :])}".rstrip()
    return escape_paragraph(text)
