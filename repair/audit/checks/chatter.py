"""What a model says about the page, or repeats of its prompt, in place of the page's own text."""

import re
from collections.abc import Iterator

from pagereader.markdown.code import code_spans
from pagereader.markdown.extents import enclosing
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.records import Kind

ORDER = 30
_THING = r"(?:image|document|page|pdf|text|scan|picture|file|content)s?"
_TASK = "(?:assist|help|comply|transcri|read|extract|process|convert|provid|see|view|access|fulfil|identif)"
_UNABLE = r"(?:can(?:no|['’])t|(?:am |['’]m )?(?:unable|not able) to|won['’]t)"

# Each matches from the start of a line, and takes the rest of that line with it.
_OPENINGS: dict[Kind, str] = {
    "refusal": (
        rf"(?:(?:I['’]m |I am )?sorry|I apologi[sz]e|unfortunately)[,.]? (?:but )?I ?{_UNABLE} {_TASK}"
        rf"|I ?{_UNABLE} {_TASK}\w* (?:with (?:that|this)|[^\n.]{{0,40}}\b{_THING}\b)"
        r"|as an AI\b"
        rf"|there is no (?:\w+ )?text (?:in|on) (?:the|this) {_THING}"
    ),
    "summary": (
        rf"(?:the|this) (?:provided |given |attached )?{_THING} (?:you (?:provided|shared) )?"
        r"(?:is an?|is (?:blank|empty)|appears|seems|shows|depicts|discusses|describes|contains|presents)\b"
        rf"|in (?:the|this) (?:\w+ of the )?(?:image|page|picture), "
        rf"|(?:sure|certainly|of course|okay)[,!.] here(?: is|['’]s)\b"
        r"|here(?: is|['’]s) (?:the|a) [^\n.]{0,40}"
        rf"(?:{_THING}|markdown|transcription|summary)[^\n.]{{0,60}}:$"
        r"|(?:please )?let me know if you(?: need| want|['’]d like| would like)"
    ),
    "leaked_prompt": (
        r"(?:below is the image of|attached is) one page of a"
        r"|just return the plain text representation"
        r"|do not hallucinate"
        r"|(?:convert (?:this page to docling|equations to latex))"
        r"|return your output as markdown"
        r"|RAW_TEXT_(?:START|END)"
        r"|page dimensions: [\d.]+x[\d.]+"
        r"|\[(?:image \d+x\d+ to )?\d{2,4}x\d{2,4}\](?!\()"
        r"|(?:primary_language|is_rotation_valid|rotation_correction|is_table|is_diagram): "
        r"|<\|(?:im_start|im_end|endoftext|vision_start)\|>|<end_of_utterance>|</?doctag>"
    ),
}
_CHATTER = re.compile(
    r"^[ \t*_]*(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _OPENINGS.items()) + ")[^\n]*",
    re.IGNORECASE | re.MULTILINE,
)
_MESSAGES: dict[Kind, str] = {
    "refusal": "The model refused the page: {}.",
    "summary": "The model talks about the page instead of copying it: {}.",
    "leaked_prompt": "The model repeated its prompt: {}.",
}


def check(diff: Comparison) -> Iterator[Fault]:
    matches = list(_CHATTER.finditer(diff.text))
    code = code_spans(diff.text) if matches else []
    for match in matches:
        kind = next(kind for kind in _OPENINGS if match[kind])
        words = diff.words.within(*match.span())
        if not enclosing(code, match.start()) and not _is_printed(diff, kind, words):
            yield Fault(kind, _MESSAGES[kind].format(quote_text(match[0])), match.span(), len(words), fix="")


def _is_printed(diff: Comparison, kind: Kind, words: range) -> bool:
    paired = diff.ours.paired.count(1, words.start, words.stop)
    if kind == "leaked_prompt":  # An anchor's line holds the page's own text after its position.
        return bool(words) and words.start not in diff.alignment.added and paired >= len(words) / 2
    if paired >= len(words) / 2 or not any(word in diff.alignment.added for word in words):
        return True
    if not diff.page.drawn_lines:
        return False
    # A scan may well say "This document describes". There, only an answer that is all talk is suspect.
    return kind == "summary" and words.start > 0 and words.stop < len(diff.words)
