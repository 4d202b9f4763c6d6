import numpy as np

from pagereader.ocr.merged_lines import split_merged_lines
from pagereader.ocr.strips import level
from pagereader.pixels import Picture
from tests.support.drawn_pages import photograph, prose, text


def test_lines_that_were_taken_for_one_are_read_apart():
    picture = Picture(np.array(photograph(text(prose(count=3), 600, size=8), dpi=200)), 200 / 72)
    heading = (level((72, 100, 300, 109), 9), "A line that was read", 1.0)
    lines = split_merged_lines(picture, [heading, (level((72, 185, 300, 215), 30), "", 0.0)])
    assert sorted(line[1] for line in lines) == sorted([heading[1], *prose(count=3)])
