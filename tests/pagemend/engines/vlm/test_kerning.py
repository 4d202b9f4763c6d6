import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from reportlab.pdfgen.canvas import Canvas

from pagemend.engines.vlm.kerning import without_kerning

STRINGS = [
    "(W)",
    "(7)",
    "(a b)",
    "()",
    r"(\101)",
    r"(\61)",
    r"(\\)",
    r"(\))",
    "(f(x)2(y))",
    "<41>",
    "<4>",
    "<>",
]
ELEMENTS = st.sampled_from([*STRINGS, "80", "-12", "-.5", "-49", "-120", "-333", "2000"])


def pieces(content):
    canvas = Canvas(file := io.BytesIO())
    canvas.addLiteral(content.decode())
    canvas.save()
    found = []
    PdfReader(file).pages[0].extract_text(visitor_text=lambda text, _, at, *__: found.append((text, at[4:])))
    return found


def test_a_word_becomes_one_string_and_a_gap_stays():
    assert without_kerning(b"[(W)80(or)-12(d)-333(s)]TJ").split() == [
        *(b"[", b"(Word)", b"68.000000", b"-333", b"(s)]TJ")
    ]


@pytest.mark.parametrize("content", [b"(Write [(a)5(b)]TJ to kern) Tj", b"[3 2] 0 d", b"[(a)5(b) TJ", b"(a"])
def test_what_shows_no_array_is_untouched(content):
    assert without_kerning(content) == content


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.lists(ELEMENTS, max_size=12), st.integers(0, 60)), min_size=1, max_size=3))
def test_pypdf_reads_the_same_with_and_without_kerning(arrays):
    shown = " ".join(f"[{' '.join(elements)}] TJ {move} 0 Td" for elements, move in arrays)
    content = f"BT /F1 10 Tf 72 700 Td {shown} (end) Tj ET".encode()
    assert pieces(without_kerning(content)) == pieces(content)
