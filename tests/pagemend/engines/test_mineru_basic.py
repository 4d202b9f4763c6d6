"""Tier `basic` through MinerU's real pipeline, and the guard against scripts that it cannot read."""

import pytest
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz import fuzz

from pagemend import machine
from pagemend.engines.base import Job
from pagemend.settings import Settings
from pagereader.evidence import Evidence, PageRef
from pagereader.gather import gather
from repair.audit import audit
from repair.records import EXTERNAL, Answer
from tests.pagereader.ocr.test_tesseract import FONT, GREEK, RUSSIAN
from tests.support.drawn_pages import image, write
from tests.support.engines import open_mineru
from tests.support.mineru_weights import write_weights

ENGLISH = ["The harbour board measured the tide all winter,", "and each gauge was checked twice a day."]
VIETNAMESE = [
    "Buổi sáng những người đánh cá trở về bến cảng",
    "với thuyền đầy cá tươi trước giờ trưa mỗi ngày.",
]


def scan(path, lines):
    sheet = Image.new("L", (840, 240), 255)
    ImageDraw.Draw(sheet).text((50, 70), "\n".join(lines[:2]), 0, ImageFont.truetype(FONT, 26), spacing=12)
    page = PageRef(str(write(path, image(sheet, (0, 0, 350, 100)), size=(350, 100))), 1)
    return Job(page, gather(page))


@pytest.mark.skipif(not FONT.exists(), reason="needs the DejaVu fonts")
def test_basic_reads_a_scan_and_declines_the_scripts_that_it_lacks(tmp_path, monkeypatch):
    write_weights(tmp_path)
    monkeypatch.setenv("MINERU_HOME", str(tmp_path))
    monkeypatch.setattr(machine, "available_memory", lambda: 32 * machine.GIB)
    with open_mineru(Settings(workers=1, mineru_tier="basic")) as mineru:
        read, *declined = (
            mineru.submit(scan(tmp_path / f"{number}.pdf", lines)).result()
            for number, lines in enumerate([ENGLISH, GREEK, RUSSIAN])
        )
    assert (read.outcome, fuzz.ratio(read.text, " ".join(ENGLISH)) > 98) == ("ok", True)
    assert [(answer.outcome, answer.text) for answer in declined] == [("invalid", "")] * 2


@pytest.mark.parametrize(("lines", "lacks"), [(GREEK, "άέήίόύώ"), (VIETNAMESE, "ổữờởềếảớầỗ")])
def test_any_engines_text_fails_without_its_accented_letters(lines, lacks):
    page, whole = Evidence("key", 612, 792, "absent"), " ".join(lines)
    stripped = whole.translate(dict.fromkeys(map(ord, lacks)))
    assert audit(page, Answer(whole), EXTERNAL).status == "unverified"
    assert [finding.kind for finding in audit(page, Answer(stripped), EXTERNAL).findings] == ["omission"]
