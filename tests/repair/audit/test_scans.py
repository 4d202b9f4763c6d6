"""Texts against OCR's reading of real pixels, and against readings made by hand."""

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import ImageDraw

from pagemend.engines.base import Job
from pagemend.engines.ocr import recognise_page
from pagemend.engines.roster import traits_of
from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit import audit
from repair.audit.reference import Reference
from repair.audit.standing import OWN_WITNESS
from repair.audit.verdict import Verdict
from repair.records import EXTERNAL, Answer, Attempt, Rank, Traits
from repair.settling import as_it_stands, settle
from tests.repair.pages import (
    FIRST,
    INVENTED,
    PROSE,
    SECOND,
    TABLE,
    THIRD,
    WHOLE,
    WHOLE_PAGE,
    check,
    kinds,
    ocr_answer,
    page,
    scan,
)
from tests.support.drawn_pages import image, photograph, text, write

LINES = [
    "The harbour board measured the tide at seven stations",
    "during the winter of 1987. Each gauge was read twice a",
    "day by a keeper who lived beside it. Storms interrupted",
    "the record on only three occasions. Pilots now bring",
    "heavy ships through on the flood alone.",
]
TEXT = " ".join(LINES)
SENTENCE = "Storms interrupted the record on only three occasions. "
VLM = traits_of("vlm:test")
REFRAIN = "Row the boat ashore, my lads, and bring the herring home."


class Scanned:
    def __init__(self, path):
        self.ref = PageRef(str(path), 1)
        self.evidence = gather(self.ref)
        self.reading = recognise_page(Job(self.ref, self.evidence), keep_furniture=False)
        self._page = Reference.of(self.evidence, self.ref, self.reading)

    def audit(self, written, engine=VLM):
        return Verdict(self._page, Answer(written), engine).audit

    def settle(self, written):
        attempt = Attempt("0", VLM, Answer(written), self.audit(written))
        return settle(self.evidence, [attempt], ref=self.ref, reading=self.reading)


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    return Scanned(write(tmp_path_factory.mktemp("scan") / "a.pdf", image(photograph(text(LINES, 600)))))


def test_a_true_text_is_verified_and_placed(printed):
    settled = as_it_stands(
        printed.evidence, "0", VLM, Answer(f"*{TEXT}*"), False, printed.ref, printed.reading
    )
    assert settled.audit.status == "verified"
    assert [block.box for block in settled.blocks] == [pytest.approx((72, 182, 348, 252), abs=6)]


@pytest.mark.parametrize(
    ("right", "wrong", "kind"),
    [
        (SENTENCE, "", "omission"),
        (SENTENCE, f"{SENTENCE}{INVENTED} ", "invention"),
        (SENTENCE, f"{INVENTED} ", "invention"),
        (TEXT[200:], "", "truncation"),
        ("1987", "1937", "changed_number"),
        ("was ", "was not ", "changed_word"),
    ],
)
def test_a_fault_is_found_and_mended_from_the_reading(printed, right, wrong, kind):
    written = TEXT.replace(right, wrong)
    assert kind in {finding.kind for finding in printed.audit(written).findings}
    settled = printed.settle(written)
    assert (settled.text, settled.repaired) == (TEXT, True)
    is_only_cut = wrong.startswith(SENTENCE)
    assert {span.engine for span in settled.spans} == {VLM.name} | (set() if is_only_cut else {"ocr"})
    assert settled.audit.status == ("verified" if is_only_cut else "unverified")


def test_a_word_that_may_be_misread_is_a_doubt_and_no_fault(printed):
    result = printed.audit(TEXT.replace("keeper", "keener"))
    assert (result.status, result.doubt) == ("unverified", "the text has “keener” where OCR reads “keeper”")


def test_a_second_look_clears_the_text_of_a_slip_in_the_reading(printed):
    def slipped(each):
        return replace(each, text=each.text.replace("1987", "1937").replace(" twice", ""))

    blocks = [replace(slipped(one), lines=[*map(slipped, one.lines)]) for one in printed.reading.blocks]
    reading = replace(printed.reading, blocks=blocks, lines=[*map(slipped, printed.reading.lines)])
    reference = Reference.of(printed.evidence, printed.ref, reading)
    assert Verdict(reference, Answer(TEXT), VLM).status == "verified"


def test_a_word_in_a_script_that_ocr_lacks_is_never_cut(printed):
    assert printed.audit(TEXT.replace("tide", "tide (прилив и отлив на море)")).status == "unverified"


def test_an_engine_that_shares_the_recogniser_is_checked_and_never_verified(printed):
    engine = Traits("other", Rank.SMALL_MODELS, shares_ocr=True)
    assert printed.audit(TEXT, engine).doubt == OWN_WITNESS
    assert printed.audit(TEXT.replace(SENTENCE, ""), engine).status == "failed"


def test_handwriting_beside_print_gets_no_good_answer_cut(tmp_path):
    picture = photograph(text(LINES, 600))
    pen, chance = ImageDraw.Draw(picture), np.random.default_rng(0)
    for left, top in ((130 + 110 * word, 560 + 45 * row) for row in range(2) for word in range(6)):
        pen.line([(left + 5 * step, top + int(chance.integers(22))) for step in range(18)], 0, 2, "curve")
    scanned = Scanned(write(tmp_path / "a.pdf", image(picture)))
    result = scanned.audit(f"{TEXT}\n\nPlease send this on to the clerk before Friday")
    assert (result.status, result.doubt[:18]) == ("unverified", "OCR could not read")


def test_a_hidden_layer_does_not_vouch_for_a_text_that_copies_it(tmp_path):
    hidden = [line.replace("1987", "1937") for line in LINES]
    scanned = Scanned(
        write(tmp_path / "a.pdf", image(photograph(text(LINES, 600))), text(hidden, 600, mode=3))
    )
    assert scanned.evidence.layer == "hidden"
    assert [finding.kind for finding in scanned.audit(" ".join(hidden)).findings] == ["changed_number"]
    assert scanned.audit(TEXT).status == "verified"


def test_drawn_lines_on_a_born_digital_page_are_checked(tmp_path):
    inset = photograph(text(LINES[2:], 60, 2), size=(340, 80))
    scanned = Scanned(write(tmp_path / "a.pdf", text(LINES[:2], 620), image(inset, (70, 531, 340, 80))))
    assert scanned.evidence.layer == "trusted"
    assert scanned.audit(TEXT).status == "verified"
    assert scanned.settle(TEXT.replace(SENTENCE, f"{INVENTED} ")).text == TEXT


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        (FIRST[:100], "truncation"),
        (FIRST + SECOND[:60], "truncation"),
        (INVENTED, "invention"),
        (PROSE + f" {REFRAIN}" * 20, "loop"),
        (PROSE + " Volunteers count them from the old bridge every spring.", "duplicate"),
        ("The image shows a page about an estuary.", "summary"),
        (PROSE.replace(SECOND, "Ил из верхней долины сузил главный канал на много метров. " * 2), "omission"),
        ("", "empty"),
    ],
)
def test_faults_against_a_reading(written, kind):
    result = audit(scan(PROSE), Answer(written), EXTERNAL, ocr_answer(scan(PROSE), PROSE))
    assert kind in {finding.kind for finding in result.findings}


@pytest.mark.parametrize(("written", "status"), [(PROSE, "unverified"), (FIRST[:100], "failed")])
def test_only_its_length_counts_against_the_text_of_an_illegible_page(written, status):
    reading = ocr_answer(scan(PROSE), PROSE[::-1])
    reading.lines = [replace(line, is_legible=False) for line in reading.lines]
    assert audit(scan(PROSE), Answer(written), VLM, reading).status == status


def test_a_misreading_beside_a_lost_passage_is_not_written_into_the_text():
    reading = ocr_answer(scan(PROSE), PROSE.replace("three occasions", "tliree oeeasions"))
    written = f"{FIRST}\n\n{THIRD}"
    attempt = Attempt("0", VLM, Answer(written), audit(scan(PROSE), Answer(written), VLM, reading))
    assert FIRST in settle(scan(PROSE), [attempt], reading=reading).text


@pytest.mark.parametrize(("confidence", "status"), [(0.99, "failed"), (0.94, "unverified")])
def test_a_lost_line_goes_in_only_if_it_was_surely_read(printed, confidence, status):
    lines = [
        replace(line, confidence=confidence) if line.text == LINES[0] else line
        for line in printed.reading.lines
    ]
    reading = replace(printed.reading, lines=lines)
    assert audit(printed.evidence, Answer(" ".join(LINES[1:])), VLM, reading).status == status


def test_a_side_note_is_not_spliced_into_a_sentence(tmp_path):
    note = text(["heavy", "weather"], 570, 478, size=11)
    scanned = Scanned(write(tmp_path / "a.pdf", image(photograph(text(LINES, 600, size=16), note))))
    assert TEXT in scanned.settle(TEXT).text


def test_small_print_that_the_detector_missed_is_not_cut(tmp_path):
    small = "IN REPLYING PLEASE REFER TO YOUR LETTER"
    picture = photograph(text(LINES, 600, size=16), text([small], 660, 300, size=5), dpi=150)
    scanned = Scanned(write(tmp_path / "a.pdf", image(picture)))
    assert scanned.audit(f"{small}\n\n{TEXT}").status != "failed"


def test_a_title_in_large_type_is_no_running_head(tmp_path):
    title = "Minutes of the winter meeting"
    scanned = Scanned(
        write(tmp_path / "a.pdf", image(photograph(text([title], 695, size=15), text(LINES, 650))))
    )
    assert title in scanned.settle(TEXT).text


def test_a_drawn_logo_beside_a_text_layer_is_not_put_in():
    evidence = page(FIRST, SECOND, THIRD, unread=[(72, 256, 170, 268)])
    reading = ocr_answer(evidence, f"{PROSE}\n\nSea to sea co op ltd")
    assert audit(evidence, Answer(PROSE), VLM, reading).status == "unverified"


def test_a_refrain_that_the_scan_has_room_for_is_no_loop():
    song = "\n".join([FIRST, *[REFRAIN] * 8])
    assert kinds(scan(song), song) == set()


@pytest.mark.parametrize(
    ("evidence", "written", "engine", "reason"),
    [
        (scan(PROSE), PROSE, "vlm:test", "no text layer"),
        (scan(PROSE), PROSE, "ocr", "cannot vouch"),
        (page(FIRST, layer="hidden"), FIRST, "vlm:test", "cannot be checked"),
        (
            page(FIRST, SECOND, THIRD),
            f"{SECOND}\n\n{FIRST}\n\n{THIRD}",
            "vlm:test",
            "order",
        ),
        (WHOLE_PAGE, WHOLE.replace(TABLE, TABLE.replace("|", " ").replace("---", "")), "vlm:test", "cells"),
    ],
)
def test_an_unverified_page_has_its_reason(evidence, written, engine, reason):
    result = check(evidence, written, engine)
    assert result.status == "unverified"
    assert reason in result.reason
