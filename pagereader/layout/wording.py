"""What a part says, as a block."""

from pagereader.blocks import Block
from pagereader.layout.joining import Joiner
from pagereader.layout.listings import listing_text
from pagereader.layout.marking import marked_label, marked_paragraph
from pagereader.layout.parts import Part
from pagereader.layout.patterns import BULLET, LEADER, SECTION
from pagereader.layout.roles import TITLE_SIZE
from pagereader.markdown.escaping import escape_paragraph
from pagereader.markdown.tables import write_table


def block_of(part: Part, joiner: Joiner, body_size: float) -> Block:
    """It has no box or lines yet: those are in the frame of the page as it is shown."""
    if part.cells:
        return Block(
            "table" if part.role == "table" else "furniture", write_table(part.cells)[0], cells=part.cells
        )
    if part.role == "code":
        return Block("code", listing_text(part))
    text = joiner.join([line.text for line in part.lines])
    if "...." in text or ". . . ." in text:
        text = LEADER.sub(" ... ", text).strip()
    if part.role == "title":
        return Block("heading", marked_label(text, part.lines), level=1)
    if part.role == "heading":
        numbered = SECTION.match(text)
        is_minor = part.size < (1 + TITLE_SIZE) / 2 * body_size and not text.isupper()
        depth = numbered[1].count(".") if numbered else int(is_minor)
        return Block("heading", marked_label(text, part.lines), level=min(2 + depth, 6))
    if part.role == "list_item" and (bullet := BULLET.match(text)):
        return Block("list_item", marked_paragraph(text[bullet.end() :], part.lines), marker="-")
    if part.role in ("formula", "furniture"):
        return Block(part.role, escape_paragraph(text))
    return Block(part.role, marked_paragraph(text, part.lines))
