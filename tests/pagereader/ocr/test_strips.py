import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagereader.ocr import strips
from pagereader.runs import Run


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(0, 500), st.floats(5, 300), st.floats(4, 40), st.sampled_from([0, 90, 180, 270]))
def test_a_strip_keeps_the_place_and_direction_of_its_run(start, length, size, angle):
    high = strips.THICKNESS_PER_EM * size
    box = (9, start, 9 + high, start + length) if angle % 180 else (start, 9, start + length, 9 + high)
    strip = strips.along_run(Run("text", box, size, angle=angle))
    assert strips.angle(strip) == angle
    assert strips.box_of(strip) == pytest.approx(box, abs=1e-6)
    assert strips.length(strips.part(strip, 0.25, 0.75)) == pytest.approx(strips.length(strip) / 2)
