"""Program listings, whose line breaks and indents carry meaning."""

import re

from pagereader.layout.parts import Part, TextLine, part_of

FIXED_WIDTH = re.compile(r"cour|mono(?!type)|consol|menlo|cmtt|sftt|typewriter|lettergothic", re.IGNORECASE)
CODE_SIGNS = re.compile(r"[=_;{}()<>\[\]$#*]")  # A typed letter or a script has few.
SIGN_SHARE = 0.02


def as_listing(stack: list[TextLine]) -> Part | None:
    """The stack as one part, if it is code in a fixed-width font."""
    if len(stack) < 2 or stack[0].measured or not all(FIXED_WIDTH.search(line.font) for line in stack):
        return None
    part = part_of(stack, "code")
    return part if len(CODE_SIGNS.findall(part.text)) >= SIGN_SHARE * len(part.text) else None


def listing_text(part: Part) -> str:
    advance = 0.6 * part.size
    return "\n".join(
        " " * min(round((line.left - part.box[0]) / advance), 80) + line.text for line in part.lines
    )
