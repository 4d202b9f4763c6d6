"""The objects of a page and of its form XObjects. pdfium is asked for them once."""

import ctypes
from typing import NamedTuple
from weakref import WeakKeyDictionary

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle


class ObjectList(NamedTuple):
    """What a page or a form XObject draws, in order."""

    objects: list[Handle]
    kinds: list[int]

    def of_kind(self, wanted: int) -> list[Handle]:
        if wanted not in self.kinds:
            return []
        return [item for item, kind in zip(self.objects, self.kinds, strict=True) if kind == wanted]


_listed: WeakKeyDictionary[pdfium.PdfPage, dict[int | None, ObjectList]] = WeakKeyDictionary()


def object_lists(page: pdfium.PdfPage) -> dict[int | None, ObjectList]:
    """By the form's address, and the page's own under None. The page's key hangs on their order."""
    if page not in _listed:
        count = pdfium_raw.FPDFPage_CountObjects(page)
        lists: dict[int | None, ObjectList] = {
            None: _listing(bulk.values("FPDFPage_GetObject", bulk.handle_of(page.raw), range(count), Handle))
        }
        forms = lists[None].of_kind(pdfium_raw.FPDF_PAGEOBJ_FORM)
        while forms:
            form = forms.pop()
            # A form's index is a C long, which a bare Python int does not fill.
            indexes = map(ctypes.c_ulong, range(bulk.function("FPDFFormObj_CountObjects")(form)))
            lists[form.value] = _listing(bulk.values("FPDFFormObj_GetObject", form, indexes, Handle))
            forms += lists[form.value].of_kind(pdfium_raw.FPDF_PAGEOBJ_FORM)
        _listed[page] = lists
    return _listed[page]


def _listing(objects: list[Handle]) -> ObjectList:
    return ObjectList(objects, bulk.values("FPDFPageObj_GetType", None, objects))
