"""Plain text and the styles of its stretches as Markdown that shows just that text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, unquote

from pagereader.markdown.escaping import EMPHASIS, INLINE_MARKUP, MAY_BE_MARKUP, escape_sign
from pagereader.runs import Style
from pagereader.scripts import LOWERED_LETTERS, ON_THE_LINE, RAISED_LETTERS, UNSPACED

# Unicode has most raised letters and some lowered ones. They need no markup, as digits need none.
SHIFTED = re.compile("[ʰ-ʸˡ-ˣᴬ-ᶿ⁰-ₜⱼ¹²³, ]+")
DELIMITER = re.compile(r"[*`~\\]")
NOT_CODE = re.compile(r"://|^www\.|\w@\w|^◦$")  # Addresses, and Word's hollow bullet.
SCHEME = re.compile(r"^(?:mailto:|\w+://(?:www\.)?(?:(?:dx\.)?doi\.org/)?)")
UNSPACED_SIGN = re.compile(f"[{UNSPACED}]")


class Span(NamedTuple):
    style: Style
    start: int
    end: int
    target: str = ""


def write_inline(text: str, spans: Iterable[Span], as_html: bool = False) -> str:
    """Emphasis that Markdown cannot write where it stands is dropped. `as_html` has tags for tildes."""
    return _Writer(text, list(spans), as_html).write(0, len(text), 0)


class _Writer:
    """Styles nest in one order, so a stretch that crosses an outer one's edge is written in two pieces."""

    def __init__(self, text: str, spans: list[Span], as_html: bool) -> None:
        self._text, self._as_html = text, as_html
        # For each depth, what each character is marked with.
        struck, links, stars, inner = self._depths = [[""] * len(text) for _ in range(4)]
        for style, start, end, target in spans:
            if style in ("bold", "italic"):
                own = "**" if style == "bold" else "*"
                stars[start:end] = [
                    max(other, own, key=len) if other in ("", own) else "***" for other in stars[start:end]
                ]
            elif style in ("struck", "link", "code", "raised", "lowered"):
                depth = {"struck": struck, "link": links}.get(style, inner)
                depth[start:end] = [target or style] * (end - start)
        self._escaped = list(text)
        patterns = (INLINE_MARKUP, DELIMITER, *[re.compile("_")] * _has_loose_underscores(text, spans))
        for pattern in patterns if MAY_BE_MARKUP.search(text) else ():
            for found in pattern.finditer(text):
                self._escaped[found.start()] = escape_sign(found[0])

    def write(self, start: int, end: int, depth: int) -> str:
        if depth == len(self._depths):
            return "".join(self._escaped[start:end])
        if not any(self._depths[depth][start:end]):
            return self.write(start, end, depth + 1)
        pieces: list[str] = []
        written = start
        for value, first, last in self._stretches(start, end, depth):
            touches = bool(pieces) and first == written
            if marked := self._marked(value, first, last, depth, touches):
                before = self.write(written, first, depth + 1)
                pieces += [re.sub(r"!$", r"\\!", before) if marked[0] == "[" else before, marked]
                written = last
        return "".join(pieces) + self.write(written, end, depth + 1)

    def _stretches(self, start: int, end: int, depth: int) -> Iterator[tuple[str, int, int]]:
        for value, group in groupby(self._depths[depth][start:end]):
            stop = start + len(list(group))
            shown = self._text[start:stop]
            if value and shown.strip():
                yield value, stop - len(shown.lstrip()), start + len(shown.rstrip())
            start = stop

    def _marked(self, value: str, start: int, end: int, depth: int, touches: bool) -> str:
        """Nothing, if the stretch stays unmarked. `touches` says that another ends where it starts."""
        shown = self._text[start:end]
        if value == "code":
            return "" if "`" in shown or NOT_CODE.search(shown) else f"`{shown}`"
        if value in ("raised", "lowered"):
            inside = self.write(start, end, depth + 1)
            shifted = inside.translate(RAISED_LETTERS if value == "raised" else LOWERED_LETTERS)
            tag = "sup" if value == "raised" else "sub"
            return (
                shifted if SHIFTED.fullmatch(shifted) else f"<{tag}>{inside.translate(ON_THE_LINE)}</{tag}>"
            )
        if value == "struck":
            inside = self.write(start, end, depth + 1)
            has_tildes = not self._as_html and self._is_delimitable(start, end, inside)
            return f"~~{inside}~~" if has_tildes else f"<del>{inside}</del>"
        if value[0] == "*":
            inside = self.write(start, end, depth + 1)
            is_word = any(map(str.isalnum, shown))
            return (
                f"{value}{inside}{value}"
                if is_word and not touches and self._is_delimitable(start, end, inside)
                else ""
            )
        if _spells_out(shown, value):
            return ""
        if "[" in shown or "]" in shown:
            for at in range(start, end):  # A backslash before a bracket would start a formula.
                self._escaped[at] = {"[": "&#91;", "]": "&#93;"}.get(self._text[at], self._escaped[at])
        address = quote(value, safe="%/:?#@!$&'+,;=~").replace("&amp;", "&amp;amp;")
        return f"[{self.write(start, end, depth + 1)}]({address})"

    def _is_delimitable(self, start: int, end: int, inside: str) -> bool:
        """CommonMark's flanking rule, and no delimiter inside a word."""
        return all(
            not outer.strip()
            or unicodedata.category(outer)[0] == "P"
            or (
                inner.isalnum()
                and (bool(UNSPACED_SIGN.match(outer)) or not (outer.isalpha() or outer.isdecimal()))
            )
            for inner, outer in (
                (inside[0], self._text[start - 1 : start]),
                (inside[-1], self._text[end : end + 1]),
            )
        )


def _spells_out(shown: str, address: str) -> bool:
    """Whether a link would say no more than its text does."""
    shown, core = (
        unquote("".join(shown.split())).lower(),
        SCHEME.sub("", unquote(address).lower()).rstrip("/"),
    )
    is_part = shown.strip(".,;()<>") in unquote(address).lower() and (
        "/" in shown or 2 * len(shown) > len(core) + 8
    )
    return core in shown or is_part or not any(map(str.isalnum, shown))


def _has_loose_underscores(text: str, spans: list[Span]) -> bool:
    """Beside a delimiter, an underscore inside a word can open or close emphasis too."""
    return "_" in text and (
        bool(EMPHASIS.search(text))
        or any("_" in text[max(edge - 1, 0) : edge + 1] for span in spans for edge in (span.start, span.end))
    )
