"""Puts together the signs that are drawn as several glyphs, and sets accents on their letters."""

from pagereader.math.atoms import Atom, bounds, centre_on_ink, compound
from pagereader.math.rows import SMALLER, read_block
from pagereader.math.symbols import DELIMITERS, NEGATION, RELATIONS, WIDE_ACCENTS, negated
from pagereader.math.tree import Accent, Symbol
from pagereader.text_layer.math_fonts import LEFT_HOOK, MAPS_TO, RIGHT_HOOK

PIECES = {
    piece: whole
    for whole, pieces in {
        "(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩", "}": "⎫⎬⎭", "|": "|∣⏐", "‖": "‖∥",
        "√": "⎷", "": "⎪",
    }.items()
    for piece in pieces
}  # fmt: skip
OPEN_BRACKETS = {"⎡⎢": "⌈", "⎢⎣": "⌊", "⎤⎥": "⌉", "⎥⎦": "⌋"}
OVERLAPPING = {
    "−→": "⟶", "−⟶": "⟶", "−−": "−", "←−": "⟵", "⟵−": "⟵", "⟵→": "⟷",
    "←→": "⟷", "==": "=", "=⇒": "⟹", "=⟹": "⟹", "⟸=": "⟸",
    "⇐=": "⟸", "⇐⇒": "⟺",
    "|=": "⊨", "∼=": "≅", "=∼": "≅", ".=": "≐", "▹◃": "⋈", "⇀↽": "⇌", "↽⇀": "⇌", "¯h": "ℏ", "ℏh": "ℏ",
    "c◯": "©", "◯c": "©",
    "∫∫": "∬", "∬∫": "∭",
}  # fmt: skip
STUBS = {MAPS_TO + "→": "↦", MAPS_TO + "−": MAPS_TO, LEFT_HOOK + "→": "↪", "←" + RIGHT_HOOK: "↩"}
NAMES_IN_TWO = frozenset(["liminf", "limsup", "argmax", "argmin"])
BRACE_TIPS = {"╭╯╰╮": "⏞", "╰╮╭╯": "⏟"}
ACCENT_MARKS = {
    mark: command
    for command, marks in {
        "hat": "ˆ^\u0302", "tilde": "˜\u0303", "bar": "¯ˉ‾\u0304\u0305", "dot": "˙\u0307", "ddot": "¨\u0308",
        "check": "ˇ\u030c", "breve": "˘\u0306", "acute": "´\u0301", "grave": "`\u0300", "vec": "\u20d7",
        "mathring": "˚\u030a", "dddot": "\u20db", "overrightarrow": "⟶→", "overleftarrow": "⟵←",
        "overleftrightarrow": "⟷↔",
    }.items()
    for mark in marks
}  # fmt: skip
SCRIPT_POINTS = 8.5  # In a script, the dots of an ellipsis are set close too.
MOST_PIECES = 60
_BEGINNINGS = frozenset(
    [*PIECES, *"╭╰.⋅/", NEGATION, "lim", "arg", *RELATIONS, *(pair[0] for pair in OVERLAPPING | STUBS)]
)


def fuse(atoms: list[Atom]) -> list[Atom]:
    atoms, place = list(atoms), 0
    while place < len(atoms) - 1:
        if atoms[place].text in _BEGINNINGS:
            ahead = atoms[place : place + MOST_PIECES]
            if found := _tall_delimiter(ahead) or _brace(ahead) or _dots(ahead) or _pair(*ahead[:2]):
                atoms[place : place + found[1]] = [found[0]]
                place = max(place - 1, 0)
                continue
        place += 1
    return _with_accents(atoms)


def _sign(text: str, pieces: list[Atom], main: Atom) -> tuple[Atom, int]:
    atom = compound((Symbol(text),), pieces, main, text)
    atom.is_doubtful = False
    return atom, len(pieces)


def _tall_delimiter(atoms: list[Atom]) -> tuple[Atom, int] | None:
    """A tall delimiter."""
    first, count = atoms[0], 0
    top, bottom, slack = first.top, first.bottom, 0.1 * first.size
    for atom in atoms:
        if atom.text not in PIECES or abs(atom.left - first.left) > slack:
            break
        if atom.top > bottom + slack and atom.text == first.text in "|‖∥":
            break
        top, bottom, count = min(top, atom.top), max(bottom, atom.bottom), count + 1
    if count < 2:
        return None
    pieces = "".join(sorted({atom.text for atom in atoms[:count]}))
    text = OPEN_BRACKETS.get(pieces) or max(PIECES[piece] for piece in pieces) or "|"
    return centre_on_ink(_sign(text, atoms[:count], first)[0]), count


def _brace(atoms: list[Atom]) -> tuple[Atom, int] | None:
    tips = ""
    for count, atom in enumerate(atoms, 1):
        if not atom.text or atom.text not in "╭╮╰╯─":
            break
        if (tips := tips + atom.text.strip("─")) in BRACE_TIPS:
            return _sign(BRACE_TIPS[tips], atoms[:count], atom)
    return None


def _dots(atoms: list[Atom]) -> tuple[Atom, int] | None:
    """Full stops that are set close stay three."""
    if len(atoms) < 3 or not atoms[0].text == atoms[1].text == atoms[2].text or atoms[0].text not in ".⋅":
        return None
    first, second, third = dots = atoms[:3]
    across, down = (second.left - first.left) / first.size, (second.axis - first.axis) / first.size
    if abs(third.left + first.left - 2 * second.left) > 0.1 * first.size or across > 0.8:
        return None
    if 0.15 < down < 0.6:
        found = _sign("⋱" if across > 0.1 else "⋮", dots, third)
        found[0].axis += 0.1 * first.size * (across > 0.1)  # The last dot of \ddots is above the baseline.
        found[0].is_math = True
        return found
    if first.text == "⋅" or second.left - first.right > 0.08 * first.size or first.size < SCRIPT_POINTS:
        return _sign("⋯" if first.text == "⋅" else "…", dots, first) if abs(down) < 0.05 else None
    return None


def _pair(one: Atom, other: Atom) -> tuple[Atom, int] | None:
    pair, both, gap = one.text + other.text, [one, other], (other.left - one.right) / one.size
    if abs(one.axis - other.axis) > 0.6 * one.size or other.right < one.left or not (one.text and other.text):
        return None
    is_level = abs(one.axis - other.axis) < 0.05 * one.size
    if pair in NAMES_IN_TWO and gap < 0.3:
        return compound(one.row + other.row, both, one, pair), 2
    if pair in STUBS and gap < 0.1:
        return _sign("⟼" if pair[1] == "→" and len(one.glyphs) > 1 else STUBS[pair], both, other)
    is_stacked = abs(one.centre - other.centre) < 0.15 * one.size and one.size == other.size
    is_accent = pair == "¯h" and one.bottom < other.top
    if pair in OVERLAPPING and gap < -0.08 and not is_accent and (is_level or is_stacked or pair[0] in "⇀↽¯"):
        return _sign(OVERLAPPING[pair], both, max(both, key=lambda atom: atom.axis))
    for slash, sign in (both, both[::-1]):
        is_over = slash.text in (NEGATION, "/") and sign.left < sum(slash.ink) / 2 < sign.right
        if is_over and is_level and sign.text != "/":
            if text := negated(sign.text):
                return _sign(text, both, sign)
            slash.is_doubtful = False
            return compound((Symbol(NEGATION), *sign.row), both, sign), 2
    return None


def _with_accents(atoms: list[Atom]) -> list[Atom]:
    """From the last, since TeX draws the outer of two accents first."""
    for place in reversed(range(len(atoms))):
        if place >= len(atoms) or (mark := atoms[place]).text not in ACCENT_MARKS:
            continue
        for step in (1, -1):
            if body := _under(mark, atoms, place, step):
                first = place if step > 0 else place - len(body)
                atoms[first : first + len(body) + 1] = _accented(mark, body)
                break
    return atoms


def _under(mark: Atom, atoms: list[Atom], place: int, step: int) -> list[Atom]:
    body: list[Atom] = []
    left, right = mark.ink
    while 0 <= (place := place + step) < len(atoms):
        atom = atoms[place]
        is_under = atom.left < (left + right) / 2 < atom.right + 0.1 * atom.size and not body
        if not (is_under or left - 0.1 * atom.size < atom.centre < right + 0.1 * atom.size):
            break
        if not mark.top < atom.top + 0.3 * atom.size * (len(atom.text) > 1) < mark.bottom + 0.9 * mark.size:
            break
        body.append(atom)
        if not _is_wide(mark):
            break
    if body and mark.text in RELATIONS:  # An arrow may have a label under it, or a line of its own.
        is_label = max(atom.size for atom in body) < SMALLER * mark.size
        if is_label or not -0.2 < (bounds(body)[1] - mark.bottom) / mark.size < 0.15:
            return []
    return body[::step]


def _is_wide(mark: Atom) -> bool:
    return mark.is_centred or mark.ink[1] - mark.ink[0] > 0.7 * mark.size


def _accented(mark: Atom, body: list[Atom]) -> list[Atom]:
    command, rest = ACCENT_MARKS[mark.text], list[Atom]()
    is_wide = _is_wide(mark)
    if len(body) == 1 and len(body[0].text) > 1 and not is_wide:
        body[0], *rest = _first_letter_apart(body[0])
    row, main = read_block(body)
    mark.is_doubtful = len(body) == 1 and (body[0].text in DELIMITERS or body[0].text == ",")
    atom = compound(
        (Accent(WIDE_ACCENTS.get(command, command) if is_wide else command, row),), [mark, *body], main
    )
    atom.left, _, atom.right, _ = bounds(body)
    return [atom, *rest]


def _first_letter_apart(word: Atom) -> list[Atom]:
    """An accent is drawn just before its letter, so that is the first of the word."""
    letter, rest = (
        compound(word.row[:1], [word], word, word.text[0]),
        compound(word.row[1:], [word], word, word.text[1:]),
    )
    letter.glyphs, rest.glyphs = word.glyphs[:1], word.glyphs[1:]
    letter.right = rest.left = word.ink[1]
    return [letter, rest]
