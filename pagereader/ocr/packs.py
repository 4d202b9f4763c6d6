"""Tesseract's language packs for what the built-in recogniser lacks, in a module that is free to import."""

import functools
import shutil
import subprocess

LATIN = "eng"
VIETNAMESE = "vie"
SCRIPTS = {
    "Arabic": ("ara", "fas", "urd", "pus", "snd", "uig"),
    "Armenian": ("hye",),
    "Bengali": ("ben", "asm"),
    "Cyrillic": ("rus", "ukr", "bul", "srp", "bel", "mkd", "kaz", "kir", "mon", "tgk", "tat", "uzb_cyrl"),
    "Devanagari": ("hin", "san", "mar", "nep"),
    "Ethiopic": ("amh", "tir"),
    "Georgian": ("kat",),
    "Greek": ("ell", "grc"),
    "Gujarati": ("guj",),
    "Gurmukhi": ("pan",),
    "Hangul": ("kor",),
    "Hebrew": ("heb", "yid"),
    "Kannada": ("kan",),
    "Khmer": ("khm",),
    "Lao": ("lao",),
    "Malayalam": ("mal",),
    "Myanmar": ("mya",),
    "Oriya": ("ori",),
    "Sinhala": ("sin",),
    "Syriac": ("syr",),
    "Tamil": ("tam",),
    "Telugu": ("tel",),
    "Thaana": ("div",),
    "Thai": ("tha",),
    "Tibetan": ("bod", "dzo"),
}
"""Each script's packs, the most used first."""
HOW_TO_INSTALL = (
    "install Tesseract with the language's pack (on Debian, tesseract-ocr-ell, -rus, -ara or the like)"
)


@functools.cache
def installed_packs() -> tuple[str, ...]:
    if not shutil.which("tesseract"):
        return ()
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=False)
    return tuple(listing.stdout.splitlines()[1:])


def usable_packs() -> list[str]:
    """Those that are installed, and that add to what the built-in recogniser reads."""
    wanted = {VIETNAMESE, *(pack for packs in SCRIPTS.values() for pack in packs)}
    return sorted(wanted.intersection(installed_packs()))
