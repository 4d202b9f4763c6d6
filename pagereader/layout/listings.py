"""Program listings, whose line breaks, blank lines and spaces carry meaning."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median

from pagereader.blocks import Box
from pagereader.layout.code_rows import (
    COLUMN_SPACE,
    NUMBERED_SIGNS,
    PROMPT,
    SPREAD_SIGN,
    Kind,
    Row,
    drawn_rows,
    is_fixed,
    is_spread,
    kind_of,
    spaces_of,
)
from pagereader.layout.furniture.wording import IMPRINT
from pagereader.layout.parts import Part, TextLine, part_of, rows_of, without
from pagereader.layout.patterns import BULLET, ends_sentence

CODE_SIGNS = re.compile(r"[=_{}<>\[\]#|]|\w\(|;$|[\\$][a-zA-Z]|<-")  # A typed letter or a screenplay has few.
SIGN_SHARE = 0.015
TYPED_SHARE = 0.9  # Of a page's letters. Where more are of fixed width, the font says nothing.
CAPTION_LETTERS = 20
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
ADDRESS = re.compile(r".{0,3}(?:https?://|www\.|doi:)|[<(]?[\w.+{},-]+@\S+$")
WORD = re.compile(r"(?<!\S)[^\W\d_]+[,.;]?(?!\S)")
PROSE_WORDS = 9  # In a line.
STAMP_LINES, MAX_CELL_LINES = 4, 8
SAME_SIZE, LARGEST_CODE = 0.15, 1.18  # Times the size of the line before. A heading is larger.
LARGEST_INDENTED_CODE = 1.3
# In ems.
MAX_STEP = 3.9  # From line to line, over two blank ones.
USUAL_PITCH, WIDEST_PITCH = 1.25, 1.6  # Two lines alone do not show theirs.
LINE_STEP = 1.32  # A line that stands further from the text is set off from it.
COLUMN = 0.62  # Of those that a word is spread over.
SET_IN, SET_IN_ITEM = 1.9, 3.5  # The indent that sets a line off from text, and from a bullet.
MAX_INDENT, MAX_SPACES = 30, 120


def find_listings(runs: list[TextLine], walls: list[Box]) -> list[Part]:
    """`runs` are in their order of drawing, in which a listing is never mixed with the column beside it."""
    listings = _by_font(runs, walls)
    rest = without([run for part in listings for run in part.lines], runs) if listings else runs
    return listings + _by_syntax(rest, walls)


def _by_font(runs: list[TextLine], walls: list[Box]) -> list[Part]:
    fixed = sum(len(run.text) for run in runs if is_fixed(run))
    may_be_spread = len(SPREAD_SIGN.findall("\n".join([run.text for run in runs]))) > 1
    if not (fixed or may_be_spread):
        return []
    letters = sum(len(run.text) for run in runs)
    listings = []
    for before, rows, after in _stretches(drawn_rows(runs), may_be_spread, walls):
        part = part_of([run for row in rows for run in row], "code")
        has_signs = _has_signs(part)
        if fixed > TYPED_SHARE * letters:
            # A typescript has no other font at all, not even for a caption.
            is_tree = fixed + CAPTION_LETTERS < letters and len({round(row[0].left) for row in rows}) > 3
            is_tree &= len(part.text) < CAPTION_LETTERS * len(rows)
            is_code = (has_signs or is_tree) and len(rows) > 1 and "____" not in part.text
        else:
            is_prose = not has_signs and len(WORD.findall(part.text)) > PROSE_WORDS * len(rows)
            is_quoted = len(rows) > 1 and 2 * fixed < letters
            is_code = (is_quoted or not is_prose) and _is_set_off(part, len(rows), before, after)
        if is_code and not ADDRESS.match(part.text) and not _is_in_cells(part, walls, runs):
            listings.append(part)
    return listings


def _has_signs(part: Part) -> bool:
    signs = sum(len(CODE_SIGNS.findall(run.text)) for run in part.lines)
    return signs >= SIGN_SHARE * len(part.text) or bool(PROMPT.match(part.text))


def _by_syntax(runs: list[TextLine], walls: list[Box]) -> list[Part]:
    """Code in any font: rows with no prose between them, of which many are statements."""
    if sum(run.text[-1] in ";{}>" for run in runs) < MIN_STATEMENTS - 1:
        return []
    stretches: list[list[Row]] = [[]]
    for row in drawn_rows(runs):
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
    if len(stack) < 2 or not all(map(is_fixed, stack)):
        return None
    return part if _has_signs(part := part_of(stack, "code")) else None


def _stretches(
    rows: list[Row], may_be_spread: bool, walls: list[Box]
) -> Iterator[tuple[Row, list[Row], Row]]:
    """Rows of code that follow one another, between the rows drawn before and after them."""
    kinds = [kind_of(row, may_be_spread) for row in rows]
    for place, (upper, lower) in enumerate(pairwise(rows), 1):
        if kinds[place] and (_is_parted(lower, walls) or (not kinds[place - 1] and _wraps(upper, lower))):
            kinds[place] = Kind.TEXT
    padded: list[Row] = [[], *rows, []]
    for places in _chains(rows, kinds):
        is_columned = sum(kinds[place] == Kind.SPREAD for place in places) > 1
        least, plain = (Kind.BARE, Kind.SPREAD) if is_columned else (Kind.LOOSE, Kind.TYPED)
        for is_code, group in groupby([(kinds[place] >= least, place) for place in places], itemgetter(0)):
            own = [place for _, place in group]
            sure = [place for place in own if kinds[place] >= plain]
            if not (is_code and sure):
                continue
            start, end = sure[0], sure[-1] + 1
            while start > own[0] and _adjoins(rows[start - 1], rows[start:end]):
                start -= 1
            while end <= own[-1] and _adjoins(rows[end], rows[start:end]):
                end += 1
            end -= end - start > 1 and _is_term(*padded[end - 1 : end + 2])
            yield padded[start], rows[start:end], padded[end + 1]


def _is_parted(row: Row, walls: list[Box]) -> bool:
    """As a table's row is. A listing's numbers may stand outside its frame."""
    first, last = row[len(row) > 1 and row[0].text.isdecimal()], row[-1]
    return first is not last and any(
        first.right < x < last.left and top < first.middle < bottom for x, top, _, bottom in walls
    )


def _chains(rows: list[Row], kinds: list[Kind]) -> list[list[int]]:
    """The places of rows that may be code, and stand one under another in one size."""
    chains: list[list[int]] = []
    size = left = right = 0.0
    for place, row in enumerate(rows):
        if not kinds[place]:
            continue
        own = row[-1].size if any(map(str.isalpha, row[-1].text)) else 0  # A sign may have any size.
        em = max(size, row[-1].size)
        if not (
            place
            and kinds[place - 1]
            and 0 < row[0].middle - rows[place - 1][0].middle < MAX_STEP * em
            and left - MAX_INDENT * em < row[0].left < max(right, left + MAX_INDENT * em)
            and not (own and size and abs(own - size) > SAME_SIZE * size)
        ):
            chains.append([])
            size, left, right = 0, row[0].left, 0
        chains[-1].append(place)
        size, right = own or size, max(right, row[-1].right)
    return chains


def _adjoins(row: Row, listing: list[Row]) -> bool:
    """Whether a row that its own type leaves in doubt is the listing's next line, or the one before."""
    near = min(listing[0], listing[-1], key=lambda other: abs(other[0].middle - row[0].middle))
    if len(row) == 1 and NUMBERED_SIGNS.fullmatch(row[0].text):  # Or it is the page's.
        return near[0].text[0].isdecimal() and abs(row[0].left - near[0].left) < near[-1].size
    margin = min(other[0].left for other in (listing[0], listing[-1]))
    is_close = abs(row[0].middle - near[0].middle) < 2 * LINE_STEP * near[-1].size
    return is_close and margin - MAX_INDENT / 4 * row[0].size < row[0].left < max(near[-1].right, margin)


def _is_term(above: Row, row: Row, below: Row) -> bool:
    """It stands out to the left, and nearer to the text that is indented under it."""
    first = row[0]
    return bool(below) and (
        first.left + first.size / 2 < min(above[0].left, below[0].left)
        and 0 < below[0].middle - first.middle < first.middle - above[0].middle - first.size / 4
        and not is_fixed(below[0])
        and first.text[0].isalpha()
    )


def _wraps(upper: Row, lower: Row) -> bool:
    """Whether an unfinished sentence goes on in the lower row, at its own margin and pitch."""
    last = upper[-1]
    return (
        _text_of(upper).count(" ") > PROSE_WORDS
        and not (ends_sentence(last.text) or last.text[-1] == ";")
        and 0 < lower[0].middle - last.middle < LINE_STEP * last.size
        and lower[0].left < upper[0].left + last.size * (2 if BULLET.match(upper[0].text) else 0.5)
    )


def _follows(upper: Row, lower: Row) -> bool:
    size = upper[-1].size
    return (
        0 < lower[0].middle - upper[0].middle < MAX_STEP * size
        and abs(lower[0].left - upper[0].left) < MAX_INDENT * size
        and abs(lower[-1].size - size) < SAME_SIZE * size
    )


def _is_set_off(part: Part, rows: int, before: Row, after: Row) -> bool:
    """Whether it is no line of a paragraph, nor a cell of a table, that happens to be all in that font."""
    left, top, _, bottom = part.box
    if rows < 3 and not any(map(str.isalpha, part.text)) and not CODE_SIGNS.search(part.text):
        return False
    for row in (before, after) if rows <= MAX_CELL_LINES else ():
        is_beside = (
            row and top < row[0].middle < bottom and (rows < 3 or not (_has_signs(part) or is_fixed(row[0])))
        )
        if is_beside or (len(row) > 1 and _is_cell_of(part, row)):
            return False
    if rows > 1:  # A stamp or a letterhead may be typed too.
        return rows > STAMP_LINES or not IMPRINT.search(part.text) or bool(CODE_SIGNS.search(part.text))
    reach = MAX_STEP * part.size * (2 if CODE_SIGNS.search(part.text) else 1)
    near = [row[0] for row in (before, after) if row and abs(row[0].middle - part.lines[0].middle) < reach]
    if not near:  # A stamp, or the value in a form.
        return bool(PROMPT.match(part.text))
    largest = LARGEST_INDENTED_CODE if left > near[0].left + part.size / 2 else LARGEST_CODE
    return part.size < largest * max(other.size for other in near) and all(
        abs(other.middle - part.lines[0].middle) > LINE_STEP * other.size
        or left > other.left + (SET_IN_ITEM if BULLET.match(other.text) else SET_IN) * part.size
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
    return any(
        start < x < right and not any(run.left < x < run.right for run in part.lines) for x in beside
    ) or (
        (len(beside) % 2 == 1 < len(beside) or len(beside) > 4)
        and any(top < run.middle < bottom and not left <= run.left < right for run in runs)
    )


def listing_text(part: Part) -> str:
    """Each run in its column, and a blank line wherever one fits."""
    rows = rows_of(part.lines)
    is_columned = any(map(is_spread, part.lines))
    advance = COLUMN * part.size if is_columned else _advance(part)
    steps = [lower[0].bottom - upper[0].bottom for upper, lower in pairwise(rows)]
    pitch = min(min(steps, default=0), (WIDEST_PITCH if len(steps) > 1 else USUAL_PITCH) * part.size)
    pitch = max(pitch, part.size * 0.9)
    lines = []
    for row, step in zip(rows, [0, *steps], strict=True):
        lines += [""] * (int(step / pitch + 0.3) - 1)
        line, end = "", part.box[0]
        for run in row:
            gap = (run.left - end) / advance
            spaces = max(int(gap), gap > COLUMN_SPACE / COLUMN) if is_columned and line else round(gap)
            line += " " * min(spaces, MAX_SPACES) + _spaced(run, advance, is_columned)
            end = run.right
        lines.append(line)
    return "\n".join(lines)


def _advance(part: Part) -> float:
    """Spaces that were run together make a run seem wider, so the narrow ones tell."""
    advances = sorted((run.right - run.left) / len(run.text) for run in part.lines if len(run.text) > 3)
    return max(median(advances[: len(advances) // 2 + 1]) if advances else 0.6 * part.size, 0.3 * part.size)


def _spaced(run: TextLine, advance: float, is_columned: bool) -> str:
    """In columns, a true space is about as wide as a letter."""
    words = spaces_of(run)
    if not words or not (is_fixed(run) or is_columned):
        return run.text
    least = COLUMN_SPACE * run.size if is_columned else -run.size
    text = "".join(word + " " * max(1, int(width / advance + 0.3)) * (width > least) for word, width in words)
    return text.rstrip()
