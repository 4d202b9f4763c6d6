"""Blocks, titles and sentences of the text layer that the text lacks."""

from collections.abc import Iterator

from pagereader.blocks import Block
from pagereader.markdown.extents import enclosing, overlaps
from repair.audit.checks.tables import matched_tables
from repair.audit.comparison import Comparison, Fault, quote
from repair.audit.pixels import is_drawn
from repair.audit.words import is_lexical, is_number

ORDER = 100
MIN_WORDS = 4
"""Fewer words may be a stray label, or a symbol that the model wrote in another way."""
MIN_WORDS_ON_SCANS = 12
"""An earlier OCR turns stamps and pictures into words, but not into this many in one block."""
MIN_WORDS_ASIDE = 25
"""No header, footer or label is this long."""
LONG_GAP = 25
"""Words. The short blocks in a gap this long were lost with it, not left out as labels."""
BESIDE = 6
"""Characters of space and punctuation between a formula and the words around it."""
MAX_LABEL = 5
"""Words in each line of a label in a chart or a drawing."""
MIN_SYMBOLS = 4
"""A formula with fewer letters and numbers may be a limit or a label that the model wrote elsewhere."""
MIN_LOST = 0.6
"""Share of a passage's words that the text lacks. Under it, the passage is there in another order."""
MIN_LOST_OF_FORMULA = 0.9
"""LaTeX reorders and renames so much of a formula that only one wholly absent is surely absent."""


def check(diff: Comparison) -> Iterator[Fault]:
    in_tables = {word for pair in matched_tables(diff) for word in pair.source}
    for run in diff.theirs.runs():
        pieces = [piece for piece in diff.page.pieces(run) if piece.start not in in_tables]
        for piece in _missing(diff, run, pieces):
            position = place_of(diff, piece)
            what = quote(diff.page.words, piece)
            if not diff.text[position:].strip() and _is_tail(diff, run):
                yield Fault(
                    "truncation", f"The text ends before {what}.", (position, position), len(piece), piece
                )
            else:
                kind = diff.page.block_at(piece.start)[0].kind
                noun = "text" if kind in ("paragraph", "figure") else kind.replace("_", " ")
                yield Fault(
                    "omission", f"The {noun} {what} is missing.", (position, position), len(piece), piece
                )


def _missing(diff: Comparison, run: range, pieces: list[range]) -> list[range]:
    """The pieces that matter, and the smaller ones that are lost along with them."""
    kinds = {piece: diff.page.block_at(piece.start)[0].kind for piece in pieces}
    missing = [piece for piece in pieces if _is_content(diff, piece) and _matters(diff, run, piece)]
    if len(run) < LONG_GAP:
        return missing
    short = [
        piece
        for piece in pieces
        if kinds[piece] != "figure"
        and _is_content(diff, piece)
        and piece not in missing
        and piece == diff.page.block_at(piece.start)[1]
        and _is_lost(diff, list(piece))
        and not is_aside(diff, piece)
    ]
    # Short blocks add up, as the entries of an index do, unless they may be scattered around a figure.
    has_figures = diff.page.has_pictures or any(
        block.kind in ("figure", "formula") for block in diff.page.blocks
    )
    adds_up = diff.page.is_exact and (not has_figures or len(run) > len(diff.page.words) / 2)
    is_long = sum(map(len, missing + short if adds_up else missing)) >= LONG_GAP
    return sorted(missing + short, key=lambda piece: piece.start) if is_long else missing


def _is_content(diff: Comparison, piece: range) -> bool:
    block, layer = diff.page.block_at(piece.start)[0], diff.page.words
    is_struck = all(enclosing(layer.unprinted, layer.starts[word]) for word in piece)
    return block.kind != "furniture" and not block.left_out and not is_struck


def _matters(diff: Comparison, run: range, piece: range) -> bool:
    block, whole = diff.page.block_at(piece.start)
    keys = diff.page.words.keys
    if _is_read_formula(diff, piece) or _may_be_in_latex(diff, piece):
        return False
    if block.kind == "formula":
        return (
            diff.page.is_exact
            and piece == whole
            and len(piece) >= MIN_SYMBOLS
            and not diff.page.may_be_a_label(block)
            and not _labels_a_figure(diff, whole)
            and _is_lost(diff, list(piece), MIN_LOST_OF_FORMULA)
            and not diff.theirs.facing(run, diff.ours)
        )
    in_table = block.kind == "table" or _is_in_our_table(diff, run)
    words = [word for word in piece if is_lexical(keys[word]) or (in_table and is_number(keys[word]))]
    if not words or not _is_lost(diff, words):
        return False
    least = _least_words(diff, block, piece, piece == whole)
    if (
        in_table
        and diff.page.is_exact
        and not diff.theirs.facing(run, diff.ours)
        and block.kind not in ("table", "figure")
    ):
        least = 1
    return len(words) >= least or (least == MIN_WORDS and piece == whole == run and _is_skipped(diff, run))


def _is_read_formula(diff: Comparison, piece: range) -> bool:
    """The check of formulas speaks for those that were surely read from their glyphs."""
    page, starts = diff.page, diff.page.words.starts
    is_formula = page.block_at(piece.start)[0].kind == "formula" and overlaps(
        page.math, page.words.span(piece)
    )
    is_read = is_formula or all(enclosing(page.math, starts[word]) for word in piece)
    return is_read and not overlaps(page.guesses, page.words.span(piece))


def _may_be_in_latex(diff: Comparison, piece: range) -> bool:
    """Whether these are only symbols, at a place where the text has a formula."""
    if (
        not diff.math
        or sum(map(is_lexical, diff.page.words.keys[piece.start : piece.stop])) >= MIN_WORDS // 2
    ):
        return False
    place = place_of(diff, piece)
    return overlaps(diff.math, (place - BESIDE, place + BESIDE))


def _is_skipped(diff: Comparison, run: range) -> bool:
    """Whether a short block, such as a table's "(in thousands)", is all that lacks between two others."""
    page, facing = diff.page, diff.theirs.facing(run, diff.ours)
    if facing is None or facing or not run.start or run.stop == len(page.words):
        return False
    around = [page.block_at(word)[0] for word in (run.start - 1, run.stop)]
    return (
        diff.alignment.lost.issuperset(run)
        and all(
            block.kind not in ("figure", "formula", "caption") or around[1].kind == "table"
            for block in around
        )
        and is_drawn(page, run)
    )


def _least_words(diff: Comparison, block: Block, piece: range, is_whole: bool) -> int:
    if is_aside(diff, piece):
        return MIN_WORDS_ASIDE
    if not diff.page.is_exact:
        return MIN_WORDS_ON_SCANS
    if is_whole and block.kind in ("heading", "caption"):
        return 1
    is_line = diff.page.words.pause(piece.start) >= 2 and diff.page.words.pause(piece.stop) >= 2
    is_end = diff.theirs.partner[piece.start - 1] >= len(diff.words) - 2 and piece.start and not is_whole
    return MIN_WORDS // 2 if is_end or (is_line and block.kind == "list_item") else MIN_WORDS


def is_aside(diff: Comparison, piece: range) -> bool:
    """Whether the block may be furniture or a figure's label, whatever its kind says."""
    block, whole = diff.page.block_at(piece.start)
    if block.kind == "figure" or block.is_edge:
        return True
    if (
        block.is_title
        or block.kind == "caption"
        or diff.theirs.paired.count(1, whole.start, whole.stop) > len(whole) / 4
    ):
        return False
    if _labels_a_figure(diff, whole):
        return True
    if block.kind == "heading":
        return diff.page.is_out_of_line(block.box)
    return diff.page.may_be_furniture(block) or diff.page.may_be_a_label(block)


def _labels_a_figure(diff: Comparison, whole: range) -> bool:
    """Whether only other labels stand between the block and a figure, or the caption below one."""
    page, block = diff.page, diff.page.block_at(whole.start)[0]
    is_short = _is_terse(block) and block.kind in ("paragraph", "heading")
    if not is_short and block.kind not in ("table", "formula"):
        return False
    at = next(number for number, other in enumerate(page.blocks) if other is block)
    below, above = (
        next(
            (other for other in blocks if other.kind in ("figure", "caption") or not _is_terse(other)),
            None,
        )
        for blocks in (page.blocks[at + 1 :], page.blocks[:at][::-1] if block.kind == "formula" else ())
    )
    if below and below.kind == "caption":
        return not below.text.lstrip("*").casefold().startswith("tab")
    return any(
        other and other.kind == "figure"
        for other in (above, below if is_short and block.kind != "heading" else None)
    )


def _is_terse(block: Block) -> bool:
    return all(len(line.text.split()) <= MAX_LABEL for line in block.lines)


def _is_lost(diff: Comparison, words: list[int], share: float = MIN_LOST) -> bool:
    return sum(word in diff.alignment.lost for word in words) >= share * len(words)


def _is_in_our_table(diff: Comparison, run: range) -> bool:
    if not diff.tables or not run.start or run.stop == len(diff.page.words):
        return False
    table = diff.table_at(diff.theirs.partner[run.start - 1])
    return table is not None and table is diff.table_at(diff.theirs.partner[run.stop])


def _is_tail(diff: Comparison, run: range) -> bool:
    rest = range(run.stop, len(diff.page.words))
    return diff.theirs.paired.count(1, rest.start, rest.stop) <= len(run) / 4


def place_of(diff: Comparison, piece: range) -> int:
    """Where in the text the layer's words belong: after those that come before them on the page."""
    earlier = diff.theirs.paired.rfind(1, 0, piece.start)
    if earlier < 0:
        return 0
    word = diff.theirs.partner[earlier]
    if word == len(diff.words) - 2 and not diff.ours.paired[-1]:  # The last word was cut in half.
        word += 1
    return diff.words.passage(range(word, word + 1))[1]
