"""Tier `basic` reads ink with our own recogniser, and has no guard against what that cannot read."""

from pagemend.engines.base import Job
from pagereader.ocr.legibility import LOST_SHARE, SCRIPTS, unsupported_language
from pagereader.ocr.packs import HOW_TO_INSTALL
from pagereader.ocr.page import recognise
from repair.audit.scripts import count_scripts

KNOWN = ("Latin", "CJK", "Fullwidth", "Greek")  # Single Greek letters are read, as in a formula.


def legibility(job: Job) -> tuple[str, bool]:
    """What the recogniser has against the page, if anything, and whether that is its script."""
    found = recognise(job.page, job.evidence)
    if found.complaint:
        return found.complaint, HOW_TO_INSTALL in found.complaint
    # Tesseract or the text layer gave these words.
    text = " ".join(line.text for block in found.blocks for line in block.lines)
    letters = count_scripts(text.split())
    foreign = sum(count for script, count in letters.items() if script not in KNOWN)
    if unsupported_language(text) or foreign > LOST_SHARE * letters.total():
        return f"MinerU's tier basic reads {SCRIPTS} script only, without Vietnamese", True
    return "", False
