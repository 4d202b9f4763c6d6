"""Small differences from the layer: which are faults, which are doubts, and how they are mended."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit.doubts import doubts
from repair.audit.reference import Reference
from repair.audit.verdict import Verdict
from repair.audit.words import Words
from repair.patch import clean, patch
from repair.patch.donors import Donors
from repair.patch.draft import Draft
from repair.records import EXTERNAL, Answer
from tests.repair.pages import FIRST, INVENTED, PROSE, SECOND, THIRD, check, page

GREETING, NOTE, SIGNATURE = "Dear Ann Example,", "(in thousands)", "Joan Miller"
BODY = (
    "Your balance is -4,250 pounds, or 12% of the limit. You are not required to pay the fee and the toll "
    "this month. Each tank may hold 50 mg of additive (per litre) if its pressure is < 3 bar."
)
TABLE = """| Item | 2031 | 2030 |
| --- | --- | --- |
| Pilotage | 1,204 | -1,150 |
| Other costs | | |
| Dredging | (640) | 15% |
| Net income | 1,928 | 2,248 |"""
BLOCKS = (GREETING, BODY, NOTE, ("table", TABLE), SECOND, SIGNATURE)
LETTER = "\n\n".join([GREETING, BODY, NOTE, TABLE, SECOND, SIGNATURE])


def judged(evidence, text, drawn=None):
    """`drawn` is a page of the same lines that says what the pixels show, where that is not the layer."""
    lines = zip(*(Reference.of(each).printed for each in (evidence, drawn or evidence)), strict=True)
    shown = {line.box[1]: other.text for line, other in lines}
    reference = Reference.of(evidence)
    reference.second_look = type("Look", (), {"read": lambda _, box: SimpleNamespace(text=shown[box[1]])})()
    return Verdict(reference, Answer(text), EXTERNAL)


def mended(verdict):
    draft, verdict = clean(Draft([(verdict.answer.text, EXTERNAL.name)]), verdict)
    return patch(draft, verdict, Donors(verdict.page, [], "reader", False))[0].text


CHANGES = [
    ("are not", "are"),
    ("may hold", "may not hold"),
    ("may hold", "does not really hold"),
    ("fee and", "fee or"),
    ("is -4", "is 4"),
    ("hold 50", "hold -50"),
    ("balance", "balances"),
    ("additive", "addictive"),
    ("12%", "12"),
    ("12%", "12 percent"),
    ("50 mg", "50 g"),
    ("50 mg", "50"),
    ("< 3", "> 3"),
    ("Ann Example", "Bo Sample"),
    ("Ann Example", "Mr J. Doe"),
    (SIGNATURE, "Wei Zhang"),
    (" (per litre)", ""),
    (f"{NOTE}\n\n", ""),
    ("thousands", "millions"),
    ("| Other costs | | |", "| Other costs | 388 | 412 |"),
    ("| Other costs | | |", "| Other costs | 1,204 | |"),
    ("-1,150", "1,150"),
    ("(640)", "640"),
    ("15%", "15"),
    ("Net income", "income"),
    ("Net income", "Net loss"),
    ("in dues.", "in."),
    ("Your balance", "balance"),
]


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_change_of_meaning_is_found_and_mended(old, new):
    verdict = judged(page(*BLOCKS), LETTER.replace(old, new, 1))
    assert verdict.status == "failed"
    assert mended(verdict).split() == LETTER.split()


def test_a_rare_name_that_became_a_common_one_is_put_back():
    printed = FIRST.replace("a keeper", "Joan Millar")
    assert mended(judged(page(printed), printed.replace("Millar", "Miller"))) == printed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("are\nrequired", "are not\nrequired"),
        ("are **required**", "are not **required**"),
        ("are [required](#fee)", "are not [required](#fee)"),
    ],
)
def test_the_texts_own_markup_stays(before, after):
    text = LETTER.replace("are not required", before)
    assert mended(judged(page(*BLOCKS), text)) == text.replace(before, after)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("-4,250", "−4,250"),
        ("12%", r"\(12\%\)"),
        ("12%", "12 %"),
        ("< 3", "&lt; 3"),
        ("not required", "**not** _required_"),
        ("the toll", "the [toll](https://example.org/tolls)"),
        ("month. Each", "month.\n\n- Each"),
        ("month. Each", "month.\n\n> Each"),
        ("pounds, or", "pounds; or"),
    ],
)
def test_another_way_to_write_the_same_is_neither_fault_nor_doubt(old, new):
    verdict = judged(page(*BLOCKS), LETTER.replace(old, new, 1))
    assert (verdict.faults, list(doubts(verdict.diff))) == ([], [])


@pytest.mark.parametrize(
    ("drawn", "mapped"), [("flood", "ood"), ("v", "q"), ("the flood", "hthe floodi"), ("140", "740")]
)
def test_the_pixels_clear_a_text_that_a_fonts_bad_map_contradicts(drawn, mapped):
    verdict = judged(page(FIRST, SECOND.replace(drawn, mapped)), f"{FIRST}\n\n{SECOND}", page(FIRST, SECOND))
    assert (verdict.faults, list(doubts(verdict.diff))) == ([], [])


def test_a_word_that_the_pixels_do_not_settle_stays_and_is_a_doubt():
    verdict = judged(page(SECOND), SECOND.replace("flood", "tide"), page(SECOND.replace("flood", "f1xxd")))
    assert verdict.faults == []
    assert [doubt.message for doubt in doubts(verdict.diff)] == [
        "the text has “tide” where the text layer has “flood”"
    ]


DOUBTS = {
    "a slip put right": (page(FIRST.replace("measured", "maesured"), SECOND), f"{FIRST} {SECOND}"),
    "a slip in a name": (page(FIRST.replace("harbour", "Toyko")), FIRST.replace("harbour", "Tokyo")),
    "two slips in a long word": (page(FIRST.replace("interrupted", "interuptet")), FIRST),
    "a doubled word put right": (page(FIRST.replace("the tide", "the the tide")), FIRST),
    "a glyph with no name": (page(FIRST.replace("tide", "t\ufffdde")), FIRST.replace("tide", "sea")),
    "words in a picture": (page(FIRST, images=[(72, 300, 540, 600)]), f"{FIRST}\n\nNorth Pier\nLow Water"),
    "a screenshot of prose": (
        page(FIRST, SECOND, THIRD, images=[(72, 400, 540, 600)]),
        f"{PROSE}\n\n{INVENTED}",
    ),
    "a chart's label": (
        page(FIRST, ("heading", "## Blood"), ("caption", "Figure 2: Uptake"), SECOND),
        f"{FIRST}\n\nFigure 2: Uptake\n\n{SECOND}",
    ),
    "symbols beside their LaTeX": (
        page(FIRST, ("formula", "3(q − 1) + + 1 1"), SECOND),
        rf"{FIRST} \[\ldots\] {SECOND}",
    ),
    "a column that was worked out": (
        page(FIRST, ("table", TABLE)),
        f"{FIRST}\n\n"
        + "\n".join(
            row + (" --- |" if "---" in row else f" 7{n} |") for n, row in enumerate(TABLE.splitlines())
        ),
    ),
    "a footnote's mark": (page(FIRST.replace("tide", "tide²")), FIRST),
    "a word that moved": (
        page(*BLOCKS),
        LETTER.replace("are not", "are").replace("may hold", "may not hold"),
    ),
}


@pytest.mark.parametrize("case", DOUBTS)
def test_an_unclear_difference_changes_nothing_and_is_a_doubt(case):
    verdict = judged(*DOUBTS[case])
    assert verdict.faults == []
    assert list(doubts(verdict.diff))


def test_a_loop_on_a_row_leaves_no_half_row():
    rows = ["| Berth | Power | Fuel |", "| --- | --- | --- |", *(f"| B{n} | Yes | No |" for n in range(1, 9))]
    table = "\n".join(rows)
    looping = "\n".join([*rows[:6], *[rows[5]] * 60])
    assert mended(judged(page(FIRST, ("table", table)), f"{FIRST}\n\n{looping}")) == f"{FIRST}\n\n{table}"


def test_a_lost_paragraph_does_not_account_for_an_added_word():
    text = LETTER.replace(f"{BODY}\n\n", "").replace("would cost", "would not cost")
    assert "changed_word" in {fault.kind for fault in judged(page(*BLOCKS), text).faults}


def test_numbers_in_an_empty_row_of_a_table_that_began_on_the_page_before():
    rows = TABLE.replace("| --- | --- | --- |\n", "")
    verdict = judged(page(("table", TABLE), FIRST), f"{rows.replace('costs | |', 'costs | 38 |')}\n\n{FIRST}")
    assert mended(verdict).split() == f"{rows} {FIRST}".split()


def test_the_brackets_of_links_and_tags_are_no_signs():
    evidence = page(f"{FIRST} Press Enter at https://example.org/tides or ask ann@example.org today.")
    text = f"{FIRST} Press <kbd>Enter</kbd> at <https://example.org/tides> or ask <ann@example.org> today."
    assert judged(evidence, text).status == "verified"


def test_no_mend_brings_in_a_glyph_with_no_name():
    evidence = page(FIRST, SECOND.replace("flood", "\ufffdood"), THIRD, *BLOCKS)
    text = "\n\n".join([FIRST, THIRD, LETTER])
    assert "\ufffd" not in mended(judged(evidence, text))


WORDS = BODY.split()


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.integers(1, len(WORDS) - 3),
    st.integers(0, 2),
    st.lists(st.sampled_from(["never", "7", "no"]), max_size=2),
)
def test_no_small_edit_passes_and_no_mend_adds_harm(at, count, new):
    text = LETTER.replace(BODY, " ".join([*WORDS[:at], *new, *WORDS[at + count :]]))
    verdict = judged(page(*BLOCKS), text)
    assert text == LETTER or verdict.faults or list(doubts(verdict.diff))
    assert Words(mended(verdict)).keys in (Words(LETTER).keys, Words(text).keys)


def test_real_pixels_decide(tmp_path):
    lines = [
        "The balance of your account is -4,250 pounds, and it falls due in October.",
        "You are not required to pay the survey fee before the end of that month.",
        "Each tank may hold 50 ml of additive, as the list of <types> shows.",
    ]
    canvas = Canvas(str(tmp_path / "x.pdf"))
    for number, line in enumerate(lines):
        canvas.drawString(72, 600 - 15 * number, line)
    canvas.save()
    ref, true = PageRef(str(tmp_path / "x.pdf"), 1), " ".join(lines)
    evidence = gather(ref)
    [block] = evidence.blocks
    block.text = block.text.replace("&lt;types>", "htypesi")  # As a math font's bad map gives it.
    block.lines[-1].text = block.lines[-1].text.replace("<types>", "htypesi")
    faulty = true.replace("-4", "4").replace(" not", "").replace("ml", "l")
    assert mended(Verdict(Reference.of(evidence, ref), Answer(faulty), EXTERNAL)) == true


@pytest.mark.parametrize(
    ("printed", "written"), [("Pilots now", "Most pilots now"), ("Their numbers", "Numbers")]
)
def test_a_mended_sentence_begins_with_a_capital(printed, written):
    assert mended(judged(page(FIRST, SECOND, THIRD), PROSE.replace(printed, written))) == PROSE


@pytest.mark.parametrize(
    ("printed", "written", "status"),
    [
        ("not able", "notable", "unverified"),
        ("therapist", "the rapist", "unverified"),
        ("2 50", "250", "unverified"),
        ("1.5", "1. 5", "unverified"),
        ("10²", "102", "unverified"),
        ("1.5", "15", "failed"),
        ("3–4", "3/4", "failed"),
        ("3:1", "3 1", "failed"),
        ("5 mW", "5 MW", "unverified"),
        ("~~twice~~", "twice", "unverified"),
        ("twice", "~~twice~~", "unverified"),
        ("☑ yes ☐ no", "☐ yes ☑ no", "unverified"),
        ("nothing", f"nothing ![{INVENTED}](a.png)", "unverified"),
        ("a chart", "[a chart](https://example.org/1)", "unverified"),
        ("example.org/1", "[example.org/1](https://example.org/1)", "verified"),
        ("☑ yes ☐ no", "☒ yes ☐ no", "verified"),
        ("3–4", "3--4", "verified"),
        ("12,000", "12 000", "verified"),
        ("harbour", "har-\nbour", "verified"),
        ("esti mate", "estimate", "verified"),
    ],
)
def test_the_same_letters_with_another_meaning_are_not_verified(printed, written, status):
    sentence = "The pilot wrote {} in the margin."
    evidence = page(FIRST, sentence.format(printed))
    assert check(evidence, f"{FIRST}\n\n{sentence.format(written)}").status == status


@pytest.mark.parametrize(
    "parts",
    [
        ("Name:", "Upper Harbour"),
        ("Close the north gate.", "Open the south gate."),
        ("| North | 12 |", "| South | 15 |"),
    ],
)
def test_two_short_lines_or_rows_that_changed_places_are_not_verified(parts):
    def blocks(one, other):
        table = f"| Gate | Depth |\n|---|---|\n{one}\n{other}"
        return [("table", table)] if "|" in one else [("paragraph", one), ("paragraph", other)]

    evidence = page(FIRST, *blocks(*parts), SECOND)
    right, swapped = ("\n\n".join(text for _, text in blocks(*order)) for order in (parts, parts[::-1]))
    assert check(evidence, f"{FIRST}\n\n{right}\n\n{SECOND}").status == "verified"
    assert check(evidence, f"{FIRST}\n\n{swapped}\n\n{SECOND}").status == "unverified"
