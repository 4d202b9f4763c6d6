from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz import fuzz

from pagereader.ocr import packs
from repair.audit import audit
from repair.records import EXTERNAL, Answer
from tests.support.drawn_pages import image, recognise, write

FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")
RUSSIAN = [
    "Портовое управление всю зиму измеряло уровень",
    "воды на семи станциях. Каждый прибор дважды в",
    "день проверял смотритель, который жил рядом.",
    "Бури прерывали эти наблюдения только три раза.",
]
GREEK = [
    "Η λιμενική αρχή μέτρησε την παλίρροια σε επτά",
    "σταθμούς κατά τη διάρκεια του χειμώνα. Κάθε",
    "όργανο ελεγχόταν δύο φορές την ημέρα από τον",
    "φύλακα που έμενε δίπλα στον παλιό σταθμό.",
]
ENGLISH = "The harbour board measured the tide all winter."

pytestmark = pytest.mark.skipif(not FONT.exists(), reason="needs the DejaVu fonts")


def needs(pack):
    return pytest.mark.skipif(pack not in packs.installed_packs(), reason=f"needs Tesseract's {pack} pack")


def read(folder, lines, turn=0):
    scan = Image.new("L", (1000, 1000), 255)
    ImageDraw.Draw(scan).text((120, 300), "\n".join(lines), 0, ImageFont.truetype(FONT, 26), spacing=12)
    return recognise(write(folder / "a.pdf", image(scan.rotate(turn), (0, 0, 420, 420)), size=(420, 420)))


@pytest.mark.parametrize(
    ("lines", "turn"),
    [
        pytest.param([*RUSSIAN, ENGLISH], 0, marks=needs("rus")),
        pytest.param(RUSSIAN, 90, marks=needs("rus")),
        pytest.param(GREEK, 0, marks=needs("ell")),
    ],
)
def test_another_script_is_converted_and_witnessed(tmp_path, lines, turn):
    evidence, answer = read(tmp_path, lines, turn)
    assert answer.outcome == "ok"
    assert fuzz.ratio(answer.text, " ".join(lines)) > 97
    assert audit(evidence, Answer(" ".join(lines)), EXTERNAL, answer).status != "failed"
    assert audit(evidence, Answer(" ".join(lines[:1] + lines[2:])), EXTERNAL, answer).status == "failed"


def test_without_tesseract_the_reason_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "installed_packs", tuple)
    evidence, answer = read(tmp_path, RUSSIAN)
    assert (answer.outcome, packs.HOW_TO_INSTALL in answer.detail) == ("invalid", True)
    assert audit(evidence, Answer(" ".join(RUSSIAN)), EXTERNAL, answer).status == "unverified"
