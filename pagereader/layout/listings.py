"""Program listings, whose line breaks, blank lines and spaces carry meaning."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from statistics import median

from pagereader.blocks import Box
from pagereader.layout.furniture.wording import IMPRINT
from pagereader.layout.parts import LEVEL, Part, TextLine, part_of, rows_of, without
from pagereader.layout.patterns import BULLET

FIXED_WIDTH = re.compile(r"cour|mono(?!type)|consol|menlo|cmtt|sftt|typewriter|lettergothic", re.IGNORECASE)
CODE_SIGNS = re.compile(r"[=_{}<>\[\]#|]|\w\(|;$")  # A typed letter or a screenplay has few.
SIGN_SHARE = 0.015
TYPED_SHARE = 0.9  # Of a page's letters. Where more are of fixed width, the font says nothing.
CAPTION_LETTERS = 20
COMMENT = re.compile(r"(?:^|\s)(?:#+|//|/\*|--|;;|%)$")
OWN_COMMENT = re.compile(r"#|//|[(/]\*|⇒")
STATEMENT = re.compile(
    r"""(?:^|[\s)=])\{$ | ^\} | ^\][;,]?$ | ;\ ?\}$  # A block opens or closes.
    | (?:\w\(.*\) | ^[\w.>-]+\ \(.*[,=].*\));$  # A call.
    | ^(?:[\w.*\[\]>\ -]{1,30}[:+]?=.* | (?:return|break)\b\ ?\S*);$  # An assignment or a jump.
    | ^\#(?:include|define|if|endif|\ |\#*$) | ^//\  | ^/\* | \*/$  # A directive or a comment.
    | ^"\w+":\  | ",$  # JSON.
    | ^</?[A-Za-z][\w:-]*(?:\ [^<>]*=[^<>]*)?/?>(?:$|.*</\w+>$)  # A tag.""",
    re.VERBOSE,
)
MIN_STATEMENTS, STATEMENT_SHARE = 3, 0.3
NUMBERED_BRACE = re.compile(r"\d+ [^\w\s]{1,3}")
WRAP_SIGN = re.compile("[←↩↵⤶˒ ]+")
ADDRESS = re.compile(r".{0,3}(?:https?://|www\.|doi:)|[<(]?[\w.+{},-]+@\S+$")
WORD = re.compile(r"(?<!\S)[^\W\d_]+[,.;]?(?!\S)")
PROSE_WORDS = 9  # In a line.
STAMP_LINES, MAX_CELL_LINES = 4, 8
# In ems.
MAX_STEP = 3.9  # From line to line, over two blank ones.
LINE_STEP = 1.32  # A line that stands further from the text is set off from it.
MAX_INDENT, MAX_SPACES = 30, 120

Row = list[TextLine]


def find_listings(runs: list[TextLine], walls: list[Box]) -> list[Part]:
    """`runs` are in their order of drawing, in which a listing is never mixed with the column beside it."""
    listings = _by_font(runs, walls)
    rest = without([run for part in listings for run in part.lines], runs) if listings else runs
    return listings + _by_syntax(rest, walls)


def _by_font(runs: list[TextLine], walls: list[Box]) -> list[Part]:
    fixed = sum(len(run.text) for run in runs if _is_fixed(run))
    if not fixed:
        return []
    letters = sum(len(run.text) for run in runs)
    is_typed = fixed > TYPED_SHARE * letters
    listings = []
    for before, rows, after in _stretches(_drawn_rows(runs)):
        part = part_of([run for row in rows for run in row], "code")
        has_signs = sum(len(CODE_SIGNS.findall(run.text)) for run in part.lines) >= SIGN_SHARE * len(
            part.text
        )
        if is_typed:
            # A typescript has no other font at all, not even for a caption.
            is_tree = fixed + CAPTION_LETTERS < letters and len({round(row[0].left) for row in rows}) > 3
            is_tree &= len(part.text) < CAPTION_LETTERS * len(rows)
            is_code = (has_signs or is_tree) and len(rows) > 1 and "____" not in part.text
        else:
            is_prose = not has_signs and len(WORD.findall(part.text)) > PROSE_WORDS * len(rows)
            is_code = not is_prose and _is_set_off(part, len(rows), before, after)
        if is_code and not ADDRESS.match(part.text) and not _is_in_cells(part, walls, runs):
            listings.append(part)
    return listings


def _by_syntax(runs: list[TextLine], walls: list[Box]) -> list[Part]:
    """Code in any font: rows with no prose between them, of which many are statements."""
    if sum(run.text[-1] in ";{}>" for run in runs) < MIN_STATEMENTS - 1:
        return []
    stretches: list[list[Row]] = [[]]
    for row in _drawn_rows(runs):
        is_text = _is_text(row)
        if stretches[-1] and (is_text or not _follows(stretches[-1][-1], row)):
            stretches.append([])
        stretches[-1] += [row] * (not is_text)
    listings = []
    for rows in stretches:
        places = [place for place, row in enumerate(rows) if STATEMENT.search(_text_of(row))]
        if len(places) < MIN_STATEMENTS:
            continue
        start, end = places[0], places[-1] + 1
        while start and _is_next_line(rows[start - 1], rows[start]):
            start -= 1
        while end < len(rows) and _is_next_line(rows[end - 1], rows[end]):
            end += 1
        part = part_of([run for row in rows[start:end] for run in row], "code")
        is_table = 2 * sum(len(row) > 2 for row in rows[start:end]) > end - start
        if len(places) >= STATEMENT_SHARE * (end - start) and not (
            is_table or _is_in_cells(part, walls, runs)
        ):
            listings.append(part)
    return listings


def _text_of(row: Row) -> str:
    return " ".join([run.text for run in row])[: MAX_SPACES * 2]


def _is_text(row: Row) -> bool:
    text = _text_of(row)
    if any(run.math or run.measured or run.tag for run in row) or BULLET.match(text.lstrip("*")):
        return True
    words = len(WORD.findall(text))
    is_wording = words >= PROSE_WORDS or (not CODE_SIGNS.search(text) and (text[-1] in ".:" or row[0].bold))
    return is_wording and not STATEMENT.search(text)


def _is_next_line(upper: Row, lower: Row) -> bool:
    return upper[0].font == lower[0].font and lower[0].middle - upper[0].middle < LINE_STEP * upper[0].size


def as_listing(stack: list[TextLine]) -> Part | None:
    """The stack as one part, if it is code in a fixed-width font."""
    if len(stack) < 2 or not all(map(_is_fixed, stack)):
        return None
    part = part_of(stack, "code")
    return part if len(CODE_SIGNS.findall(part.text)) >= SIGN_SHARE * len(part.text) else None


def _is_fixed(run: TextLine) -> bool:
    return not run.measured and (run.fixed_width or (not run.marks and _is_named_fixed(run.font)))


@lru_cache(maxsize=256)
def _is_named_fixed(font: str) -> bool:
    return bool(FIXED_WIDTH.search(font))


def _drawn_rows(runs: list[TextLine]) -> list[Row]:
    rows: list[Row] = []
    for run in runs:
        if rows and abs(run.middle - rows[-1][-1].middle) < LEVEL * max(run.size, rows[-1][-1].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return rows


def _is_code(row: Row) -> bool:
    """A line's number before it, and a comment or an arrow after it, may be in the text's font."""
    if row[0].text.startswith("• "):
        return False
    if any(
        mark.style == "code" and not mark.start and COMMENT.search(mark.text) and mark.text[0] in "$>#/"
        for mark in row[0].marks
    ):
        return True
    for run in row[len(row) > 1 and row[0].text.isdecimal() :]:
        if not _is_fixed(run):
            return run is not row[0] and bool(OWN_COMMENT.match(run.text) or WRAP_SIGN.fullmatch(run.text))
        if COMMENT.search(run.text):
            break
    return True


def _is_numbered_brace(row: Row) -> bool:
    """The line's number outweighs it, and gives the run its font and size."""
    return len(row) == 1 and bool(NUMBERED_BRACE.fullmatch(row[0].text))


def _stretches(rows: list[Row]) -> Iterator[tuple[Row, list[Row], Row]]:
    """Rows of code that follow one another, between the rows drawn before and after them."""
    start = 0
    flags = list(map(_is_code, rows))
    for place, (upper, lower) in enumerate(pairwise(rows), 1):
        flags[place] &= _is_code(upper) or not _wraps(upper, lower)
        flags[place] |= flags[place - 1] and (
            bool(OWN_COMMENT.match(lower[0].text)) or _is_numbered_brace(lower)
        )
    for end in range(1, len(rows) + 1):
        if end < len(rows) and flags[end - 1] and flags[end] and _follows(rows[end - 1], rows[end]):
            continue
        if flags[start]:
            yield rows[start - 1] if start else [], rows[start:end], rows[end] if end < len(rows) else []
        start = end


def _wraps(upper: Row, lower: Row) -> bool:
    """Whether an unfinished sentence goes on in the lower row, at its own margin and pitch."""
    last = upper[-1]
    return (
        last.text.count(" ") > PROSE_WORDS
        and last.text[-1].isalpha()
        and 0 < lower[0].middle - last.middle < LINE_STEP * last.size
        and lower[0].left < upper[0].left + last.size * (2 if BULLET.match(upper[0].text) else 0.5)
    )


def _follows(upper: Row, lower: Row) -> bool:
    size = upper[-1].size
    return (
        0 < lower[0].middle - upper[0].middle < MAX_STEP * size
        and abs(lower[0].left - upper[0].left) < MAX_INDENT * size
        and (
            abs(lower[-1].size - size) < 0.15 * size or _is_numbered_brace(upper) or _is_numbered_brace(lower)
        )
    )


def _is_set_off(part: Part, rows: int, before: Row, after: Row) -> bool:
    """Whether it is no line of a paragraph, nor a cell of a table, that happens to be all in that font."""
    left, top, _, bottom = part.box
    if not any(map(str.isalpha, part.text)) and not CODE_SIGNS.search(part.text):
        return False
    for row in (before, after) if rows <= MAX_CELL_LINES else ():
        if row and (top < row[0].middle < bottom or (len(row) > 1 and _is_cell_of(part, row))):
            return False
    if rows > 1:  # A stamp or a letterhead may be typed too.
        return rows > STAMP_LINES or not IMPRINT.search(part.text) or bool(CODE_SIGNS.search(part.text))
    reach = MAX_STEP * part.size * (2 if CODE_SIGNS.search(part.text) else 1)
    near = [row[0] for row in (before, after) if row and abs(row[0].middle - part.lines[0].middle) < reach]
    if not near:  # A stamp, or the value in a form.
        return False
    return part.size < 1.1 * near[0].size and all(
        abs(other.middle - part.lines[0].middle) > LINE_STEP * other.size
        or left > other.left + 1.9 * part.size
        for other in near
    )


def _is_cell_of(part: Part, row: Row) -> bool:
    """Whether the part stands under or over a later run of a row that has other type as well."""
    is_near = min(abs(row[0].top - part.box[3]), abs(row[0].bottom - part.box[1])) < part.size
    return is_near and any(
        abs(run.left - part.box[0]) < 1 and run.left - last.right > part.size for last, run in pairwise(row)
    )


def _is_in_cells(part: Part, walls: list[Box], runs: list[TextLine]) -> bool:
    """A frame around it is two walls. A table has one through it, or more and text beyond them."""
    left, top, right, bottom = part.box
    beside = [x for x, head, _, foot in walls if head < (top + bottom) / 2 < foot]
    start = min(
        (run.left for run in part.lines if not run.text.isdecimal()), default=left
    )  # Past its numbers.
    return any(start < x < right for x in beside) or (
        (len(beside) % 2 == 1 < len(beside) or len(beside) > 4)
        and any(top < run.middle < bottom and not left <= run.left < right for run in runs)
    )


def listing_text(part: Part) -> str:
    """Each run in its column, and a blank line wherever one fits."""
    rows = rows_of(part.lines)
    advance = _advance(part)
    steps = [lower[0].bottom - upper[0].bottom for upper, lower in pairwise(rows)]
    pitch = min(min(steps, default=0), 1.6 * part.size)
    pitch = max(pitch, part.size * 0.9)
    lines = []
    for row, step in zip(rows, [0, *steps], strict=True):
        lines += [""] * (int(step / pitch + 0.3) - 1)
        line, end = "", part.box[0]
        for run in row:
            gap = min(round((run.left - end) / advance), MAX_SPACES)
            line += " " * gap + _spaced(run, advance)
            end = run.right
        lines.append(line)
    return "\n".join(lines)


def _advance(part: Part) -> float:
    """Spaces that were run together make a run seem wider, so the narrow ones tell."""
    advances = sorted((run.right - run.left) / len(run.text) for run in part.lines if len(run.text) > 3)
    return max(median(advances[: len(advances) // 2 + 1]) if advances else 0.6 * part.size, 0.3 * part.size)


def _spaced(run: TextLine, advance: float) -> str:
    words = run.text.split(" ")
    if len(run.spaces) != 2 * (len(words) - 1) or not _is_fixed(run):
        return run.text
    widths = [end - start for start, end in zip(run.spaces[::2], run.spaces[1::2], strict=True)]
    gaps = [" " * max(1, int(width / advance + 0.3)) for width in widths]
    return "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=True))
