import numpy as np
import pytest

from pagereader.ocr.recognition import Reading
from pagereader.ocr.strips import along_run
from pagereader.ocr.survey import Probe
from pagereader.runs import Run
from pagereader.trust.agreement import agrees

LINE = "The heron crosses the narrow river at dusk"
RUSSIAN = "Цапля пересекает узкую реку в сумерках"


@pytest.mark.parametrize(
    ("layer", "seen", "expected"),
    [
        (LINE, LINE.upper().replace(" ", ""), True),
        (LINE.replace("r", "t"), LINE, False),
        (RUSSIAN, ", .", True),
        (RUSSIAN, LINE, False),
        ("Öàïëÿ ïåðåñåêàåò óçêóþ ðåêó â ñóìåðêàõ", "a o", False),
    ],
    ids=["case and spaces", "slips", "a script OCR lacks", "refuted", "stray letters prove nothing"],
)
def test_agreement(layer, seen, expected):
    run = Run(layer, (0, 0, 220, 11), 11)
    reading = Reading(seen, np.ones(len(seen)), np.linspace(0, 1, len(seen)))
    assert agrees([run], [Probe(along_run(run), reading)], tolerance=0.02) == expected
