"""What furniture says, and what it never says."""

import re

RIGHTS = re.compile(
    r"©|copyright|all rights reserved|\bdoi\b|\bis[sb]n\b|downloaded (?:from|by)", re.IGNORECASE
)
PAGE_WORD = r"(?:p[aá]g(?:e|ina|\.)?|p\.|seite|stron?a|sid[ae]|sayfa|halaman|sheet|стр\.?|страница|第)"
PAGE_NUMBER = re.compile(
    rf"(?i:\W{{0,3}}(?:{PAGE_WORD}\W{{0,3}})?(?:[a-z]{{1,2}}[-–.]?)?\d{{1,4}}"
    r"(?:\s*(?:of|/|de|von|sur|di|van|z|из|[-–])\s*\d{1,4})?\W{0,3}(?:p ?a ?g ?e|页)?)"
    r"|\W{0,2}(?:[ivxl]{1,6}|[IVX]{2,6})\W{0,2}"
)
IMPRINT = re.compile(
    rf"(?i:{RIGHTS.pattern}|https?://|www\.|\bvol(?:ume|\.)? ?\d|\b{PAGE_WORD} ?\d|\bet al\b"
    r"|\brev(?:ision|\.)|confidential|\b(?:tel|fax|phone)\b|\bjournal\b|\bproceedings\b|licen[sc]e|preprint"
    r"|\w@\w|\b(?:version|issue|pp\.|n[oº°r]\.?) ?\d|\b\d\d?[./]\d\d?[./](?:20)?\d\d\b|\b(?:inc|ltd|llc|gmbh)\b)"
    r"|\b(?:19|20)\d\d\b.{0,12}\d[-–]\d"
)
"""What publishers and letterheads print."""
NUMBERED = re.compile(
    r"^\d{1,4} ?[|•·/–—]|(?:[|•·/–—] ?|[^\W\d]\.? )\d{1,4}$|^\d{2,4} [^\W\d]|\b(?:19|20)\d\d\b"
)
"""A year, or a number at either end that may be the page's."""
TEXT_SIGN = re.compile(
    r"^(?:(?i:sources?|notes?|fonte|fuente|quelle|nota)\s?:|【?(?:出典|资料来源|注)|\[\d+\] |\(?\d{1,2}\) |\d{1,3}\. .{60})| :?= |[^\W\d]-$"
)
"""A figure's source, an item's label, an equation or a broken word."""
WORDED = re.compile(r"\d|[^\W_]{2}|^[ivx]$")  # Anything else alone in a margin is a speck or an ornament.
