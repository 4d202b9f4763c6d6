import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repair.records import Answer
from repair.settling import settle
from tests.repair.audit.test_findings import FAULTS, SENTENCE
from tests.repair.pages import (
    FIRST,
    INVENTED,
    PROSE,
    PROSE_PAGE,
    ROWS,
    SECOND,
    TABLE,
    THIRD,
    WHOLE,
    WHOLE_PAGE,
    attempt,
    check,
    page,
    run_cascade,
    scan,
)

# These are mended with the model's own markup, so they do not end as the original.
OTHER_ENDINGS = {
    "formula": r"\(140\)",
    "brace": r"\(\mathrm{140}\)",
    "dollar": r"$\mathrm{140}$",
    "tag": "<sup>140</sup>",
}


def authors(settled):
    return [(span.engine, settled.text[span.start : span.end].strip()) for span in settled.spans]


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault != "loop of signs"])
def test_each_fault_is_mended_in_place(fault):
    old, new, _ = FAULTS[fault]
    settled, _ = run_cascade(WHOLE_PAGE, WHOLE.replace(old, new, 1))
    assert (settled.audit.status, settled.engine, settled.repaired) == ("verified", "vlm:test", True)
    assert settled.text.split() == WHOLE.replace("140", OTHER_ENDINGS.get(fault, "140")).split()


def test_a_loop_of_signs_keeps_one_copy():
    settled, _ = run_cascade(PROSE_PAGE, PROSE.replace(SENTENCE, SENTENCE + r"\cdot " * 200))
    assert settled.text == PROSE.replace(SENTENCE, SENTENCE + r"\cdot ")


def test_good_text_stays_byte_for_byte_and_spans_name_the_authors():
    first, third = FIRST.replace("tide", "*tide*  "), THIRD.replace("old bridge", "[old bridge](#b)")
    settled, called = run_cascade(
        PROSE_PAGE, f"{first}\n\n{third}", {"mineru:basic": [PROSE.replace("Silt", "**Silt**")]}
    )
    assert called == ["mineru:basic"]
    assert authors(settled) == [
        ("vlm:test", first),
        ("mineru:basic", SECOND.replace("Silt", "**Silt**")),
        ("vlm:test", third),
    ]


def test_a_missing_formula_comes_from_the_engine_that_wrote_latex():
    evidence = page(FIRST, ("formula", "h = a t + b c"), SECOND, hazards=["display_math"])
    whole = f"{FIRST}\n\n\\[h = a t + b c\\]\n\n{SECOND}"
    settled, _ = run_cascade(evidence, f"{FIRST}\n\n{SECOND}", {"mineru:basic": [whole]})
    assert (settled.text, settled.engine, settled.audit.status) == (whole, "vlm:test", "unverified")


def test_a_row_is_added_to_an_html_table_as_html():
    def as_html(rows):
        cells = ("</td><td>".join(map(str.strip, row[1:-1].split("|"))) for row in rows if "-" not in row)
        return "<table>" + "".join(f"<tr><td>{row}</td></tr>" for row in cells) + "</table>"

    settled, called = run_cascade(page(("table", TABLE)), as_html(ROWS[:3] + ROWS[4:]))
    assert (settled.text, called) == (as_html(ROWS), [])


def test_a_header_too_short_for_its_rows_is_widened_without_evidence():
    settled, _ = run_cascade(page(layer="absent"), "| Station |\n|---|\n| Ferry | 12 |")
    assert settled.text == "| Station | |\n|---|---|\n| Ferry | 12 |"


def test_a_scan_is_completed_from_ocr():
    settled, called = run_cascade(scan(PROSE), f"*{FIRST}*", {"ocr": [PROSE]})
    assert called == ["ocr"]
    assert authors(settled) == [("vlm:test", f"*{FIRST}*"), ("ocr", f"{SECOND}\n\n{THIRD}")]
    assert settled.audit.status == "unverified"


def test_a_block_goes_in_at_its_place_in_text_with_no_blank_lines():
    settled, _ = run_cascade(PROSE_PAGE, f"{FIRST}\n{THIRD}")
    assert settled.text == PROSE


def test_a_failed_page_keeps_its_cleaned_text():
    text = (
        f"{FIRST} {INVENTED}\n\n[MISSING_PAGE_POST]\n\nI'm sorry, I cannot read the rest.\n\n" + "la " * 400
    )
    settled = settle(PROSE_PAGE, [attempt(PROSE_PAGE, "vlm:test", text)])
    assert (settled.text, settled.audit.status) == (FIRST, "failed")


def test_a_passage_invented_for_a_blank_page_goes():
    settled, called = run_cascade(page(layer="absent", blank=True), INVENTED)
    assert (settled.text, settled.audit.status, called) == ("", "blank", [])


def test_a_loop_after_the_whole_page_needs_no_engine():
    settled, called = run_cascade(PROSE_PAGE, Answer(PROSE + " every spring." * 40 + " ev", "loop"))
    assert (settled.text, settled.audit.status, called) == (PROSE, "verified", [])


def test_a_scan_cut_off_with_nothing_to_show_it_whole_stays_failed():
    evidence = scan(PROSE)
    assert settle(evidence, [attempt(evidence, "vlm:test", Answer(PROSE, "length"))]).audit.status == "failed"


PIECES = [
    FIRST,
    SECOND,
    THIRD,
    TABLE,
    INVENTED,
    SENTENCE * 9,
    FIRST[:90],
    *ROWS,
    "170",
    r"\(x_{1",
    "</table>",
    "<table><tr><td>",
]
PIECES += ["$$", "潮位", "[MISSING_PAGE_FAIL:2]", "```", "- one more item"]
TEXTS = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=8), st.sampled_from([" ", "\n", "\n\n"])).map(
        "".join
    ),
    max_size=8,
).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, st.sampled_from([WHOLE_PAGE, PROSE_PAGE, scan(PROSE)]))
def test_any_text_settles_once_and_for_all(text, evidence):
    before = check(evidence, text, "external")
    assert all(0 <= finding.span[0] <= finding.span[1] <= len(text) for finding in before.findings)
    settled, _ = run_cascade(evidence, text, {"ocr": [PROSE]}, "external")
    assert "".join(settled.text[span.start : span.end] for span in settled.spans) == settled.text
    assert settled.audit.status != "failed"
    assert before.status == "failed" or settled.text == text
    assert run_cascade(evidence, settled.text, {"ocr": [PROSE]}, "external")[0].text == settled.text


def test_scraps_of_a_babbling_answer_give_way_to_a_whole_one():
    frayed = SECOND.replace("Silt from", "babble,")
    settled, _ = run_cascade(PROSE_PAGE, frayed, {"mineru:flash": [PROSE]})
    assert settled.text == PROSE


def test_a_formula_written_twice_is_cut_unless_the_page_has_it_twice():
    printed, formula = ("formula", "E = mv² 2 + mgh"), r"\[ E = \frac { m v ^ { 2 } } { 2 } + m g h \]"
    twice = "\n\n".join([FIRST, formula, formula, THIRD])
    once = page(FIRST, printed, THIRD, hazards=["display_math"])
    assert run_cascade(once, twice)[0].text == "\n\n".join([FIRST, formula, THIRD])
    assert run_cascade(page(FIRST, printed, printed, THIRD, hazards=["display_math"]), twice)[0].text == twice


def test_a_donor_that_has_the_words_in_another_order_gives_way_to_the_layer():
    shuffled = PROSE.replace("Pilots now bring heavy ships", "now bring heavy ships Pilots")
    settled, _ = run_cascade(PROSE_PAGE, f"{FIRST}\n\n{THIRD}", {"mineru:flash": [shuffled]})
    assert settled.text == PROSE


def test_a_footer_of_three_lines_is_not_put_in():
    evidence = page(FIRST, SECOND, "731\nProceedings of the Harbour Society, pages 731 to 740\nMay 1988")
    evidence.blocks[-1].box = (72, 735, 540, 775)
    assert run_cascade(evidence, f"{FIRST}\n\n{SECOND}")[0].text == f"{FIRST}\n\n{SECOND}"


def test_a_figures_callouts_are_not_put_in_with_its_caption():
    callouts = [f"J{number}: North Sluice Gate Control\nK{number}: South Pump Valve" for number in range(4)]
    evidence = page(*callouts, ("caption", "Figure 2: The gates"), FIRST, SECOND, THIRD)
    assert run_cascade(evidence, PROSE, engine="external")[0].text == f"Figure 2: The gates\n\n{PROSE}"


def test_a_donor_that_lost_the_layers_brackets_gives_way_to_the_layer():
    note = "The depth h(s, t) is taken from the chart of that year."
    whole = f"{PROSE}\n\n{note}"
    copy = whole.replace("h(s, t)", "h s, t")
    evidence = page(FIRST, SECOND, THIRD, note)
    attempts = [attempt(evidence, "external", PROSE), attempt(evidence, "mineru:flash", copy)]
    assert settle(evidence, attempts).text == whole
