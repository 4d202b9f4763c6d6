import numpy as np

from pagereader.ocr import detection
from pagereader.pixels import Picture
from tests.support.drawn_pages import photograph, prose, text


def test_print_that_the_first_look_misses_gets_a_second(monkeypatch):
    scan = photograph(text(prose(count=14), 280, 10, size=9), size=(300, 300), dpi=200)
    monkeypatch.setattr(detection, "LETTER_PIXELS", 0.0)
    monkeypatch.setattr(detection, "FEWEST_PIXELS", 96 * 96)
    monkeypatch.setattr(detection, "RETRY_PIXELS", 16)
    assert len(detection.find_lines(Picture(np.asarray(scan), 200 / 72))) == 14
