"""The names that a font gives its codes, which pdfium reads and does not tell."""

import ctypes
import io
import re
from collections.abc import Iterator
from typing import Any

from pagereader.evidence import PageRef
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle
from pagereader.text_layer.glyphs import SUBSET_TAG, Font

TYPE_1_ENTRY = re.compile(rb"dup (\d+) ?/([\w.]+) put")
CFF_VERSION = b"\x01\x00"


def font_of(address: int) -> Handle:
    """A text object's."""
    font: Handle = bulk.function("FPDFTextObj_GetFont", Handle)(Handle(address))
    return font


def embedded_names(font: Handle) -> dict[int, str]:
    """The encoding in the font's own program."""
    size, get_data = ctypes.c_size_t(), bulk.function("FPDFFont_GetFontData")
    get_data(font, None, ctypes.c_size_t(0), ctypes.byref(size))
    data = ctypes.create_string_buffer(size.value)
    get_data(font, data, size, ctypes.byref(size))
    if not data.raw.startswith(CFF_VERSION):
        entries = TYPE_1_ENTRY.findall(data.raw.partition(b"eexec")[0])
        return {int(code): name.decode() for code, name in entries}
    from fontTools.cffLib import CFFFontSet

    fonts = CFFFontSet()
    try:
        fonts.decompile(io.BytesIO(data.raw), None)
        encoding = fonts[0].Encoding
    except Exception:  # fontTools raises all kinds on damaged fonts.
        return {}
    return dict(enumerate(encoding)) if isinstance(encoding, list) else {}


def declared_names(ref: PageRef, font: Font) -> dict[int, str]:
    """The `Differences` with which the page's resources override that encoding."""
    import pypdf

    names: dict[int, str] = {}
    try:
        with open(ref.file, "rb") as file:  # noqa: PTH123  Given a path, pypdf reads the whole file.
            reader = pypdf.PdfReader(file)
            if reader.is_encrypted:
                reader.decrypt(ref.password or "")
            page: Any = reader.pages[ref.number - 1]
            for entry in page["/Resources"]["/Font"].values():
                name = SUBSET_TAG.sub("", entry.get_object().get("/BaseFont", "")[1:])
                if name == font.name.rpartition("#")[0]:
                    for code, glyph in _differences(entry.get_object()):
                        names[code] = glyph if names.get(code, glyph) == glyph else ""  # Two fonts, one name.
    except Exception:  # So does pypdf on damaged files.
        return {}
    return names


def _differences(font: Any) -> Iterator[tuple[int, str]]:
    encoding, code = font.get("/Encoding", font).get_object(), 0
    if not isinstance(encoding, dict) or "/Differences" not in encoding:
        return
    for item in encoding["/Differences"]:
        if isinstance(item, int):
            code = item
        else:
            yield code, item.removeprefix("/")
            code += 1
