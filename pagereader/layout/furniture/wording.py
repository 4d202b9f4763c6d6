"""What furniture says, and what it never says."""

import re

STAMP = (
    r"downloaded (?:from|by)|download\w*(?: \w+)?:? ?(?:\w+ )?\d{1,2}\b.{1,11}\d{4}|\b\d{4}-\d{3}[\dX]/\d\d"
)
"""Where or on which day the file was downloaded, or a journal's ISSN and year."""
RIGHTS = re.compile(rf"(?i:©|copyright|all rights reserved|\bdoi\b|\bis[sb]n\b|{STAMP})")
NOTICE = re.compile(
    r"(?i:^\W*(?:©|copyright\b)|(?:©|copyright|\(c\)) ?(?:19|20)\d\d|all rights reserved"
    rf"|{STAMP}|restrictions may apply)"
)
PAGE_WORD = r"(?:p[aá]g(?:e|ina|\.)?|p\.|seite|stron?a|sid[ae]|sayfa|halaman|sheet|стр\.?|страница|第)"
ORNAMENT = r"[^\w$€£¥%=+<>]{0,3}"  # Dashes, brackets and dots, but no sign that makes a number an amount.
PAGE_NUMBER = re.compile(
    rf"(?i:{ORNAMENT}(?:{PAGE_WORD}{ORNAMENT})?(?:[a-z]{{1,2}}[-–.]?)?\d{{1,4}}"
    rf"(?:\s*(?:of|/|de|von|sur|di|van|z|из|[-–])\s*\d{{1,4}})?{ORNAMENT}(?:p ?a ?g ?e|页)?)"
    r"|\d{6}-\d{1,2}"  # An article's number and its page.
    rf"|{ORNAMENT}(?:[ivxl]{{1,6}}|[IVX]{{2,6}}){ORNAMENT}"
)
PAGE_REFERENCE = re.compile(rf"(?i:\b{PAGE_WORD}:? ?\d)")
CITATION = re.compile(
    rf"{RIGHTS.pattern}|https?://|www\.|\w@\w|\b(?:19|20)\d\d\b.{{0,12}}\d[-–]\d"
    r"|\((?:19|20)\d\d\)[.,]? \d+[,:] ?\d"
    rf"|(?i:\b(?:(?:vol(?:ume|\.)?|pp\.|{PAGE_WORD}) ?\d|et al\b))"
)
"""What no title or heading says."""
IMPRINT = re.compile(
    rf"{CITATION.pattern}|(?i:\b(?:(?:version|issue) ?\d|rev(?:ision|\.)|licen[sc]e"
    r"|(?:confidential|tel|fax|phone|journal|proceedings|preprint|inc|ltd|llc|gmbh)\b))"
)
"""What publishers and letterheads print."""
NAME_OF_WORK = re.compile(
    r"(?i:\d|\b(?:report|manual|guide(?:lines)?|handbook|review|bulletin|newsletter|magazine|gazette|catalog(?:ue)?"
    r"|chapter|appendix|edition|plan|policy|study|paper|thesis|pdf|universit\w+|institut\w*|college|department"
    r"|ministry|council|association|society|board|authority|agency|office|company|corporation|group|press|of)\b)"
)
"""A date, an issue's number, or a word for a publication or its publisher, as in "Port of Hull"."""
NUMBERED = re.compile(
    r"^\d{1,4} ?[|•·/–—]|(?:[|•·/–—] ?|[^\W\d]\.? )\d{1,4}$|^\d{2,4} [^\W\d]|\b(?:19|20)\d\d\b"
)
"""A year, or a number at either end that may be the page's."""
OWN_NUMBER = re.compile(
    r"^(?!(?:19|20)\d\d\b)\d{1,4} ?(?:[|•·/–—]| [^\W\d])"
    r"|(?:[|•·/–—] ?|[^\W\d]\.? )(?!(?:19|20)\d\d)[ivx]*\d{1,4}$"
)
"""A number at either end, which is no year."""
MESSAGE = re.compile(
    r"[$€£¥₹] ?\d|\d ?[€£₹]|\b(?:USD|EUR|GBP|CHF)\b|⚠|\d ?(?:%|[mµk]?g|m[lL]|°[CF])(?!\w)"
    r"|(?i:(?<!release )(?<!version ))\b(?<![.,])\d[\d,]*[.,]\d\d$"
    r"|(?i:^(?:warning|caution|danger|important|attention|notice|achtung|warnung|vorsicht|advertencia|atenci[oó]n)\b"
    r"|\b(?:(?:amount|balance|payment) due|due (?:date|by|on)|(?:sub)?total|do not|never|must|deadline)\b)"
)
"""An amount, a measure, a demand or a warning."""
TEXT_SIGN = re.compile(
    r"^(?i:sources?|notes?|fonte|fuente|quelle|nota)\s?:|^【?(?:出典|资料来源|注)"
    r"|^(?:\[\d+\] |\(?\d{1,2}\) |\d{1,3}\. .{60})| :?= |[^\W\d]-$"
    r"|(?i:\bcorrespond(?:ing author|ence)|\be-?mail address)"
    r"|(?i:\b(?:invoice|receipt|rechnung|fa[ct]tur[ae])\b)"
)
"""A figure's source, an author's address, an item's label, an equation, a broken word, or a bill's number."""
WORDED = re.compile(r"\d|[^\W_]{2}|^[ivx]$")  # Anything else alone in a margin is a speck or an ornament.
