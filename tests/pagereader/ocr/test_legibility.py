import pytest

from pagereader.evidence import Strip
from pagereader.ocr.legibility import complaint

LINE = Strip((0, 0), (120, 0), (240, 0), 12)
PRINT = (LINE, "The heron crosses the narrow river at dusk", 0.99)


@pytest.mark.parametrize(
    ("lines", "kept_length", "reason"),
    [
        ([PRINT] * 9 + [(LINE, "Yonrs vcry trnly, A. Smith", 0.7)], 0, ""),
        ([(LINE, "河边的苍鹭在黄昏时分穿过狭窄的河流回家", 0.99)], 0, ""),
        ([(LINE, "Tle heron crosscs tle nanow nver", 0.8)] * 3 + [PRINT], 0, "handwritten"),
        ([(LINE, "x = a + 6 / (c - d) . f(y)", 0.8)], 5000, ""),
        ([PRINT] * 5 + [(LINE, ", .", 0.99)], 0, "script only"),
        ([(LINE, "", 0.0)], 5000, "script only"),
        ([(LINE, "Ο ερωδις περν το στεν ποτμι το βρδυ", 0.98)], 0, "Greek"),
        ([(LINE, "Con dic vưt qua con sông hp vưn cơn mưa", 0.99)], 0, "Vietnamese"),
    ],
    ids=[
        "signature",
        "Chinese",
        "handwriting",
        "formula",
        "Cyrillic",
        "beside a layer",
        "Greek",
        "Vietnamese",
    ],
)
def test_complaint(lines, kept_length, reason):
    found = complaint(lines, kept_length)
    assert reason in found
    assert bool(found) == bool(reason)
