import numpy as np
import pytest

from pagereader.ocr.gutters import split_at_channels, split_crossings
from pagereader.ocr.sheet import assemble
from pagereader.ocr.strips import level
from pagereader.pixels import Picture
from pagereader.runs import Sheet


def inked(rows):
    """Each row is the stretches of its line that have ink."""
    pixels = np.zeros((200, 400), np.uint8)
    for row, stretches in enumerate(rows):
        for left, right in stretches:
            pixels[12 * row + 2 : 12 * row + 8, left:right] = 1
    return [level((10, 12 * row, 390, 12 * row + 10), 10) for row in range(len(rows))], Picture(pixels, 1)


@pytest.mark.parametrize(("rows", "pieces"), [(8, 16), (4, 4)], ids=["gutter", "river"])
def test_lines_that_all_run_across_a_gutter_are_split(rows, pieces):
    strips, ink = inked([[(10, 195 - 9 * (row % 3)), (205, 390)] for row in range(rows)])
    assert len(split_at_channels(strips, ink)) == pieces


def test_a_line_ends_with_its_ink():
    strips, ink = inked([[(15, 384)]])
    (run,) = assemble([(strips[0], "a line")], Sheet(400, 200, []), 0, ink).runs
    assert run.box[::2] == pytest.approx((15, 384), abs=1)


def test_a_caption_is_not_split_where_the_cells_under_it_are():
    caption = level((10, 0, 390, 10), 10)
    cells = [level((left, top, left + 30, top + 10), 10) for left in (166, 204) for top in (14, 26, 38)]
    assert caption in split_crossings([caption, *cells], inked([])[1])
