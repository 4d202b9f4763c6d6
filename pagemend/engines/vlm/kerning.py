"""Takes the kerning out of a content stream's words, which pypdf would read a letter or two at a time.

`[(W)80(or)-12(d)]TJ` becomes `[(Word)68]TJ`: the same codes, and the pen ends in the same place.
"""

import re

SMALLEST_GAP = 50  # Thousandths of an em. pypdf writes a space from about half of the font's own.

_LITERAL = rb"\((?:[^\\()]++|\\.|\((?:[^\\()]|\\.)*+\))*+(?:\)|\Z)"
_ELEMENT = re.compile(rb"%b|<(?:[0-9A-Fa-f]{2})*+>|[-+]?(?:\d++\.?\d*+|\.\d++)" % _LITERAL, re.DOTALL)
# A string is matched only to be passed over, since a page may quote such an array.
_SHOWN = re.compile(rb"\[((?:\s*+(?:%b)){2,}+)\s*+\](?=\s*+TJ)|%b" % (_ELEMENT.pattern, _LITERAL), re.DOTALL)
_OPENING = {ord(")"): b"(", ord(">"): b"<"}
_LINE_SPLICE = b"\\\n"  # It stands for nothing, and keeps an octal escape from taking in the next digit.


def without_kerning(content: bytes) -> bytes:
    return _SHOWN.sub(lambda shown: _joined(shown[1]) if shown[1] else shown[0], content)


def _joined(array: bytes) -> bytes:
    joined, kerning = bytearray(b"["), 0.0
    for element in _ELEMENT.findall(array):
        if element[:1] == _OPENING.get(joined[-1]):
            joined[-1:] = (_LINE_SPLICE if b"\\" in joined[-4:] else b"") + element[1:]
        elif element[0] not in b"(<" and min(move := float(element), kerning + move) > -SMALLEST_GAP:
            kerning += move
        else:
            joined += _offset(kerning) + b" " + element
            kerning = 0.0
    return bytes(joined + _offset(kerning) + b"]")


def _offset(kerning: float) -> bytes:
    return b" %f" % kerning if kerning else b""
