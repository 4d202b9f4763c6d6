"""What the first or last characters of a line say about it."""

import re

from pagereader.scripts import BULLETS

TICK = re.compile(r"[✓✔✗✘✕☐☑☒□❌✅]")
"""It begins an item as a bullet does, but says something, so it stays."""
BULLET = re.compile(rf"(?:[{BULLETS}]|{TICK.pattern})\s*|[-–*∗\ue000-\uf8ff]\s+|\ufffd (?=[A-Z][a-z ])")
_LABEL = r"\[\d{1,3}\]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\."
ITEM = re.compile(rf"(?!p\. \d)(?:{_LABEL})\s")
ORDINAL = re.compile(r"\d{1,3}[.)](?= )")
MARKER = re.compile(
    rf"(?:[{BULLETS}\-–—*o☐☒☑✗✘✕\ufffd\ue000-\uf8ff]|{_LABEL}|[A-Z]\.|[IVX]+\.|\d{{1,2}}(?:\.\d{{1,2}})+\.?)"
)
"""A bullet, an item's label or a section's number, standing alone."""
SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+[^\W\d]")
SECTION_NAME = re.compile(
    r"(?i:abstract|introduction|references|bibliography|acknowledge?ments?|conclusions?|appendix(?: [A-Z])?)"
)
CONTENTS = re.compile(r"(?i:(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|[ií]ndice|sum[aá]rio)")
CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|\.)?|tab(?:le|la|ela|elle|ella|leau|el|\.)|abb(?:ildung|\.)|scheme|chart|exhibit|plate|listing|illustration"
    r"|gr[aá]fico|quadro|cuadro|gambar|рис(?:унок|\.)|таблица|图|圖|図|表)"
    r"\s*(?:[A-Z]{1,2}[.\-]?)?[\dIVX]+(?:[.\-–]\d+)*[a-z]?(?:\s*[.:|–—-](?!\d)|\s*$|\s+[^a-z(])"
)
NOTE_SIGNS = "⁰¹²³⁴⁵⁶⁷⁸⁹ⁱᵛˣᵃᵇᶜᵈᵉ*∗†‡§¶"
NOTE_MARK = re.compile(rf"[{NOTE_SIGNS}]+\s*\S|\(?\d{{1,3}}[.)]?\s+[^\W\d]")
_STOPS, _CLOSERS = tuple(".!?:。！？؟"), "\"'”’»)]⁰¹²³⁴⁵⁶⁷⁸⁹"
_LINKING_WORDS = frozenset(
    ["the", "a", "an", "of", "and", "or", "for", "to", "in", "by", "with", "de", "la", "der", "die", "und"]
)
DASHED_NUMBER = re.compile(r"[-–— ]+\d{1,4}[-–— ]+")
"""A typist's page number."""
LEADER = re.compile(r" ?(?:[.·…] ?){5,}")
"""The dots that lead from an entry to its page number."""
PAGES = re.compile(r", \d{1,3}[a-z]{0,2}(?:[-–]\d{1,3}[a-z]?)?$")
"""The end of an entry in an index."""
_CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){2} ?(?:\d{1,4}(?:, \d{1,4})*|[ivx]{1,5})$")
NUMBER = re.compile(r"[-–−+±<>≤≥~($€£¥\s]*\.?\d[-\d.,:/%‰±–−×()\[\]*†‡\s⁰¹²³⁴-⁹⁻]*[a-zA-Z]{0,2}|[-–—]")
_SECTION_NUMBER = re.compile(
    r"(?!\d\d?\.? [^\W\d]+ \d{4}$)"  # A date.
    r"(?:(?:(?i:chapter|appendix) (?:\d+|[A-Z]+)[.:]?|[IVX]{2,5}\.|[IV]\.)"
    r"|(?P<letter>[A-Z]\.)|(?:\d{1,2}|[A-Z](?=\.\d))(?P<further>(?:\.\d{1,2})*?)(?:\.0?)?)\s+[^\W\d]"
)


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def breaks_off(text: str) -> bool:
    """Whether it ends where no phrase can."""
    return text.endswith(("-", "&", "/")) or text[text.rfind(" ") + 1 :] in _LINKING_WORDS


def is_contents_entry(text: str) -> bool:
    return (text[-1:].isdigit() or text.endswith(("i", "v", "x"))) and bool(
        _CONTENTS_ENTRY.search(text[-40:])
    )


def is_next_item(text: str, item: str) -> bool:
    before, number = ORDINAL.match(item), ORDINAL.match(text)
    return bool(before and number and int(number[0][:-1]) == int(before[0][:-1]) + 1)


def section_depth(text: str) -> int:
    """1 for "3 Tides" or "III. Tides", 2 for "3.1 Gauges" or "B. Gauges", and 0 with no number."""
    number = _SECTION_NUMBER.match(text)
    return 1 + bool(number["letter"]) + (number["further"] or "").count(".") if number else 0
