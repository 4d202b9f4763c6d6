"""What furniture says, and what it never says."""

import re

RIGHTS = re.compile(r"(?i:©|copyright|all rights reserved|\bdoi\b|\bis[sb]n\b|downloaded (?:from|by))")
PAGE_WORD = r"(?:p[aá]g(?:e|ina|\.)?|p\.|seite|stron?a|sid[ae]|sayfa|halaman|sheet|стр\.?|страница|第)"
ORNAMENT = r"[^\w$€£¥%=+<>]{0,3}"  # Dashes, brackets and dots, but no sign that makes a number an amount.
PAGE_NUMBER = re.compile(
    rf"(?i:{ORNAMENT}(?:{PAGE_WORD}{ORNAMENT})?(?:[a-z]{{1,2}}[-–.]?)?\d{{1,4}}"
    rf"(?:\s*(?:of|/|de|von|sur|di|van|z|из|[-–])\s*\d{{1,4}})?{ORNAMENT}(?:p ?a ?g ?e|页)?)"
    rf"|{ORNAMENT}(?:[ivxl]{{1,6}}|[IVX]{{2,6}}){ORNAMENT}"
)
PAGE_REFERENCE = re.compile(rf"(?i:\b{PAGE_WORD}:? ?\d)")
IMPRINT = re.compile(
    rf"{RIGHTS.pattern}|https?://|www\.|\w@\w|\b(?:19|20)\d\d\b.{{0,12}}\d[-–]\d"
    r"|\((?:19|20)\d\d\)[.,]? \d+[,:] ?\d"
    rf"|(?i:\b(?:(?:vol(?:ume|\.)?|version|issue|pp\.|{PAGE_WORD}) ?\d|rev(?:ision|\.)|licen[sc]e"
    r"|(?:et al|confidential|tel|fax|phone|journal|proceedings|preprint|inc|ltd|llc|gmbh)\b))"
)
"""What publishers and letterheads print."""
NUMBERED = re.compile(
    r"^\d{1,4} ?[|•·/–—]|(?:[|•·/–—] ?|[^\W\d]\.? )\d{1,4}$|^\d{2,4} [^\W\d]|\b(?:19|20)\d\d\b"
)
"""A year, or a number at either end that may be the page's."""
TEXT_SIGN = re.compile(
    r"^(?i:sources?|notes?|fonte|fuente|quelle|nota)\s?:|^【?(?:出典|资料来源|注)"
    r"|^(?:\[\d+\] |\(?\d{1,2}\) |\d{1,3}\. .{60})| :?= |[^\W\d]-$"
    r"|(?i:\b(?:invoice|receipt|rechnung|fa[ct]tur[ae])\b)"
)
"""A figure's source, an item's label, an equation, a broken word, or the number by which a bill is known."""
WORDED = re.compile(r"\d|[^\W_]{2}|^[ivx]$")  # Anything else alone in a margin is a speck or an ornament.
