"""False and missed headings that only the rest of the document reveals."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from pagereader.blocks import Block, HeadingStyle
from pagereader.heading_levels import DEEPEST, SAME_SIZE
from pagereader.layout.patterns import SECTION_NAME, section_depth
from pagereader.markdown.escaping import BLOCK_MARKUP

SLIDES = 3  # So many titles in one place and size show the template.
WORDS = ("heading", "paragraph")
ODD = 5  # A style that fewer than one in so many have is no style.
ENOUGH_LETTERS = 300  # Fewer do not show the size of a document's text.


def demote(heading: Block) -> None:
    heading.kind, heading.level, heading.style = "paragraph", 0, None
    heading.text = "\\" * bool(BLOCK_MARKUP.match(heading.text)) + heading.text


def settle_slide_titles(pages: Collection[Sequence[Block]]) -> None:
    """A slide has its title where the others have theirs. What is larger than that is only on show."""
    titles = [
        (_place(block), block.style)
        for blocks in pages
        for block in blocks
        if block.style and block.style.heads_slide
    ]
    counts = Counter(place for place, _ in titles)
    usual = {place: style for place, style in titles if counts[place] >= max(SLIDES, len(pages) / 4)}
    for blocks in pages if usual else ():
        title = next((block for block in blocks if block.kind in WORDS and _place(block) in usual), None)
        if not title or title.left_out:
            continue
        title.kind, title.text = "heading", title.text.replace("  \n", " ")
        title.style = replace(title.style or replace(usual[_place(title)], depth=0), heads_slide=True)
        for block in (block for block in blocks if block.kind == "heading" and block is not title):
            if block.style and not block.style.depth and block.style.size > SAME_SIZE * _place(title)[1]:
                demote(block)


def _place(block: Block) -> tuple[int, float]:
    return round(block.box[1]), block.style.size if block.style else block.size


def demote_plain(blocks: Sequence[Block]) -> None:
    """Beside code, a table or a diagram, ordinary text is large. Other pages show that it is not."""
    letters: Counter[float] = Counter()
    for block in blocks:
        letters[block.size] += len(block.text) * bool(block.size and not block.left_out)
    text_size = max(letters, key=letters.__getitem__, default=0)
    headings = [block for block in blocks if block.kind == "heading" and not block.left_out]
    plain = [block for block in headings if _is_plain(block.style, text_size)]
    # "1.5 volts" looks like a section's number, but most sections of that depth are set otherwise.
    counts, plain_counts = (
        Counter(section_depth(block.text) for block in each) for each in (headings, plain)
    )
    for block in plain if letters[text_size] > ENOUGH_LETTERS else ():
        depth = section_depth(block.text)
        is_stated = block.style and block.style.depth
        if _guessed(block) or (depth and not is_stated and ODD * plain_counts[depth] < counts[depth]):
            demote(block)


def _is_plain(style: HeadingStyle | None, text_size: float) -> bool:
    if not style or style.is_rough or style.heads_slide:
        return False
    return style.size < SAME_SIZE * text_size and not (
        style.bold or style.italic or style.capitals or style.is_set_off
    )


def demote_empty(blocks: Sequence[Block]) -> None:
    """A heading heads something. One that ends its section is a date, a signature or a callout."""
    next_level = DEEPEST
    shown = [block for block in blocks if not block.left_out or block.kind == "figure"]
    counts = Counter(block.page for block in shown)
    for block in reversed(shown):
        if next_level < block.level and counts[block.page] > 1 and _guessed(block):
            demote(block)
        else:
            next_level = block.level if block.kind == "heading" else DEEPEST


def _guessed(block: Block) -> HeadingStyle | None:
    """The style of a heading that has nothing else to show for it."""
    style = block.style
    if not style or block.kind != "heading" or style.depth or style.is_rough or style.heads_slide:
        return None
    return None if section_depth(block.text) or SECTION_NAME.fullmatch(block.text) else style
