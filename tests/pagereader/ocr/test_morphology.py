import cv2
import numpy as np
import pytest

from pagereader.ocr.morphology import components, opened


@pytest.mark.parametrize("share", [0, 0.2, 0.5, 0.9, 1])
def test_the_results_are_those_of_opencvs_own_functions(share):
    ink = (np.random.default_rng(0).random((60, 80)) < share).view(np.uint8)
    boxes = cv2.connectedComponentsWithStats(ink)[2][1:, :4]
    assert sorted(components(ink).tolist()) == sorted(boxes.tolist())
    bars = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, 5), np.uint8), borderValue=0)
    assert (opened(ink, 5, 1) == bars).all()
