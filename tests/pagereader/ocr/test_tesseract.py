from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz import fuzz

from pagereader.ocr import packs, tesseract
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


def test_korean_syllables_are_joined_into_their_words(monkeypatch):
    rows = [f"1\t1\t1\t{30 * place}\t0\t28\t30\t90\t{text}" for place, text in enumerate("본논문은")]
    head = "block_num\tpar_num\tline_num\tleft\ttop\twidth\theight\tconf\ttext"
    output = SimpleNamespace(stdout="\n".join([head, *rows, "본 논문은", ""]).encode())
    monkeypatch.setattr(tesseract.subprocess, "run", lambda *_, **__: output)
    words = tesseract._words(np.zeros((30, 120), np.uint8), "kor", tesseract.ONE_BLOCK)
    assert [word.text for word in words] == ["본", "논문은"]
