"""TeX's fonts for mathematics, which often have no Unicode map: a glyph is known by its slot or its name."""

import functools
import re
from typing import NamedTuple

import numpy as np

from pagereader.math.symbols import NEGATION, SIGNS
from pagereader.math.tree import Face
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle
from pagereader.text_layer.glyph_names import embedded_names, font_of
from pagereader.text_layer.glyphs import Font, Glyphs

UNKNOWN = "\ufffd"
MAPS_TO, LEFT_HOOK, RIGHT_HOOK = "⊦", "˓", "˒"  # Stubs that TeX sets against an arrow.
CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# The 128 slots of each encoding.
ITALIC = (
    f"ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁{LEFT_HOOK}{RIGHT_HOOK}▹◃0123456789.,</>⋆∂{CAPITALS}♭♮♯⌣⌢ℓ"
    f"{CAPITALS.lower()}ıȷ℘\u20d7{UNKNOWN}"
)
SYMBOLS = (
    f"−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯◦•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽{NEGATION}{MAPS_TO}∀∃¬∅ℜℑ⊤⊥ℵ{CAPITALS}"
    "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|∥↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐"
    "ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√⎷⎷⎷‖↑↓╭╮╰╯⇑⇓"
)
AMS_A = (
    "⊡⊞⊠□■⋅◊⧫↻↺⇌⇋⊟⊩⊪⊨↠↞⇇⇉⇈⇊↾⇂↿⇃↣↢⇆⇄↰↱⇝↭↫↬≗≿≳⪆⊸∴∵≑≜≾≲⪅⪕⪖⋞⋟≼≦⩽≶‵�≓≒≽≧⩾≷⊏⊐⊳⊲⊵⊴★≬▼▶◀��△▲▽≖⋚⋛⪋⪌¥⇛⇚✓⊻⊼⩞∠∡∢∝⌣⌢⋐⋑⋓⋒⋏⋎⋋⋌⫅⫆≏≎⋘⋙"
    "⌜⌝®Ⓢ⋔∔∽⋍⌞⌟✠∁⊺⊚⊛⊝"
)
AMS_B = (
    f"≨≩≰≱≮≯⊀⊁≨≩≰≱⪇⪈⋠⋡⋨⋩⋦⋧��⪵⪶⪹⪺⪉⪊≁≇╱╲⊊⊋��⫋⫌⫋⫌⊊⊋⊈⊉∦∤∤∦⊬⊮⊭⊯⋭⋬⋪⋫↚↛⇍⇏⇎↮⋇⌀∄{CAPITALS}ˆˆ˜˜�Ⅎ⅁����℧ð≂ℶℷℸ⋖⋗⋉⋊∣∥∖∼≈≊⪸⪷↶↷ϝϰk"
    "ℏℏ϶"
)


class Family(NamedTuple):
    name: re.Pattern[str]
    slots: str
    face: Face
    """Of its Latin letters."""
    keys: str = ""
    """Characters that it has no glyph for. A map that claims one only repeats the slot."""


def _family(name: str, slots: str, face: Face, keys: str = "") -> Family:
    return Family(re.compile(name, re.IGNORECASE), slots, face, keys)


FAMILIES = (
    _family(r"(?:cm|eu|[tp]xb?|mt|-M-)ex(?![a-z])|Extension", EXTENSION, "", CAPITALS + CAPITALS.lower()),
    _family(r"msam|[tp]xb?sya", AMS_A, ""),
    _family(r"msbm|[tp]xb?syb", AMS_B, "blackboard"),
    _family(r"bbm\d|dsrom|bbold|Blackboard|-M-Syb|MathDesignSymbolA", "", "blackboard"),
    _family(r"[tp]xb?(?:syc|exa|mia)|-M-(?:Sy[acd]|Exa|Regular|Medium#)|MathDesignSymbol", "", "fraktur"),
    _family(
        r"cmb?sy|MathSymbols|[tp]xb?sy|-M-Sy|MathDesign.*-Symbol-", SYMBOLS, "script", "0123456789fghijkp"
    ),
    _family(r"eus[mb]|rsfs|Calligraphy|MathScript|mtsy", "", "script"),
    _family(r"euf[mb]|MathFraktur", "", "fraktur"),
    _family(r"cmmib|MathItalic\d+-Bold|[tp]xbmi|-M-MediumItalic|eurb", ITALIC, "bold_italic"),
    _family(r"cmmi|MathItalic|[tp]xmi|-M-Italic|eurm", ITALIC, ""),
    _family(r"mtmi|Math-Italic", "", ""),
    _family(r"Math(?:-Regular|-Book|TeXGyre)?(?:-Identity-H)?#|-M-|MathDesign|OpenSymbol", "", "upright"),
)
ADOBE_PIECES = dict(zip(range(0xF8EB, 0xF8FF), "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪∫⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True))
STIX_CALLIGRAPHY = dict(enumerate(CAPITALS, 0xE22D))
RENAMED = re.compile("TeX_CM_Maths|BG-Maths")  # These are left to `journal_fonts`.
SIZED = re.compile(r"(?:[bB]igg?|text|display|low|wide(?:r|st)?)\d*$|(?<=^[A-Za-z])(?:bbb|cal|frak)$")
NAMES = SIGNS | {
    "parenleft": "(", "parenright": ")", "bracketleft": "[", "bracketright": "]", "braceleft": "{",
    "braceright": "}", "angbracketleft": "⟨", "angbracketright": "⟩", "floorleft": "⌊", "floorright": "⌋",
    "ceilingleft": "⌈", "ceilingright": "⌉", "radical": "√", "hat": "ˆ", "tilde": "˜", "summation": "∑",
    "product": "∏", "integral": "∫", "simequal": "≅", "nequal": "≠", "nelement": "∉", "colonequal": "≔",
    "bracehext": "─", "mapsto": MAPS_TO, "mapstochar": MAPS_TO, "negationslash": NEGATION,
    **{letter: letter for letter in CAPITALS + CAPITALS.lower()},
}  # fmt: skip


@functools.lru_cache(maxsize=256)
def family_of(font: Font) -> Family | None:
    return next((family for family in FAMILIES if family.name.search(font.name)), None) if font.math else None


def decode_math_fonts(glyphs: Glyphs, fonts: list[Font], text: Handle) -> None:
    for number, font in enumerate(fonts):
        if not (family := family_of(font)) or not len(places := np.flatnonzero(glyphs.font == number)):
            continue
        if RENAMED.search(font.name):
            continue
        errors = bulk.values("FPDFText_HasUnicodeMapError", text, glyphs.index[places].tolist())
        private = STIX_CALLIGRAPHY if "Calligraphy" in font.name else ADOBE_PIECES
        names = None
        for place, code, error in zip(places.tolist(), glyphs.code[places].tolist(), errors, strict=True):
            if family.slots == AMS_B and code == ord("κ"):  # pdfTeX's map gives the usual kappa.
                glyphs.code[place] = ord("ϰ")
            elif code in private:
                glyphs.code[place] = ord(private[code])
            elif error != 1 and code > ord(" ") and chr(code) not in family.keys:
                continue
            elif code < len(family.slots):
                glyphs.code[place] = ord(family.slots[code])
            else:
                names = embedded_names(font_of(int(glyphs.address[place]))) if names is None else names
                stated = chr(code) if not names and chr(code) in CAPITALS else UNKNOWN
                glyphs.code[place] = ord(NAMES.get(SIZED.sub("", names.get(code, "")), stated))
