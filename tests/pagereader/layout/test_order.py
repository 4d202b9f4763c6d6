import textwrap

import pytest

from pagereader.layout.flow import goes_back
from pagereader.layout.parts import TextLine, part_of
from tests.pagereader.layout.sheets import column, laid_out, lines, markdown, run
from tests.support.pdfs import paragraphs

A, B, *_ = paragraphs(1)


def test_short_terms_stay_over_their_descriptions():
    entries, runs = [], []
    for place, term in enumerate(["9.1", "4.4", "10.2", "7", "3.5", "8.8"]):
        said = f"Ferries of the class {'ABCDEF'[place]} may berth at the north quay, or at a buoy."
        entries += [term, said]
        runs += [run(term, 60, 300 + 18 * place, bold=True), run(said, 90, 309 + 18 * place)]
    assert [text.strip("*") for text in markdown([*column(A, 60, 100, 90), *runs])[1:]] == entries


def test_a_description_in_lower_case_does_not_leap_over_its_term():
    entries = [
        "Depth(berth)",
        "returns the depth of water at the berth in metres, at the lowest tide of the year;",
        "Tide(hour)",
        "returns the height of the tide at that hour of the day;",
    ]
    runs = [
        run(text, 112 if place % 2 else 60, 300 + 13 * place + 12 * (place // 2))
        for place, text in enumerate(entries)
    ]
    text = " ".join(markdown([*column(A, 60, 100, 90), *runs]))
    assert sorted(entries, key=text.index) == entries


def test_code_in_a_footnote_stays_under_it():
    code = [run(f"depth = sound(berth, {row})", 70, 712 + 10 * row, 8, fixed_width=True) for row in (0, 1)]
    note = run("¹ The depth is found with these commands:", 60, 696, 8)
    blocks, _ = laid_out([*column(A, 60, 100, 90), *column(B, 60, 560, 90), note, *code])
    assert [block.kind for block in blocks] == ["paragraph", "paragraph", "footnote", "code"]


def test_an_order_that_both_the_page_and_its_drawing_deny_is_in_doubt():
    def part(left, top, drawn):
        return part_of(
            [TextLine("Some words", left, top, left + 200, top + 10, 10, False, "", 0, drawn, False)]
        )

    assert goes_back([part(60, 400, 1), part(60, 100, 0)])
    assert not goes_back([part(60, 400, 0), part(60, 100, 1)])
    assert not goes_back([part(60, 400, 1), part(300, 100, 0)])


def test_each_note_with_a_roman_mark_is_its_own():
    notes = ["ⁱᵛ See the harbour master's report for that year, page 18", "ᵛ See the pilots' log, page 4"]
    assert markdown([*column(A, 60, 100, 90), *lines(notes, 60, 700, 8)])[1:] == notes


def test_an_address_keeps_the_hyphen_at_which_it_is_broken():
    texts = [
        "For a berth or for a pilot, write to the office at hbr-",
        "office@example.org before you sail.",
    ]
    assert "hbr-office@example.org" in markdown(lines(texts, 60, 300))[0]


JUSTIFIED = [line.ljust(60, "s") for line in textwrap.wrap(A.replace(".", "") + " " + B.replace(".", ""), 60)]


def test_a_note_in_the_right_margin_stays_out_of_the_sentence():
    text = lines(JUSTIFIED, 100, 200)
    note = [run("See also", 411, 237, 8), run("the tide tables", 411, 246, 8)]
    assert markdown([*text[:4], *note, *text[4:]]) == [" ".join(JUSTIFIED), "See also the tide tables"]


def test_a_name_in_the_left_margin_stays_out_of_the_sentence():
    text = lines(JUSTIFIED, 150, 200)
    name = run("moor", 121, 237, 9, fixed_width=True)
    assert " ".join(JUSTIFIED) in markdown([*text[:3], name, *text[3:]])


@pytest.mark.parametrize(("head", "whole"), [("oper-", "operand"), ("short-", "short- and")])
def test_and_after_a_hyphen_may_end_the_word(head, whole):
    texts = [f"The pilots of the harbour took the {head}", "and long ways round the northern bar."]
    assert whole in markdown(lines(texts, 60, 300))[0]


def test_a_captions_panels_are_no_list():
    texts = [
        "Figure 2: The tides of the north and of the south coast.",
        "(a) At the spring, and (b) at the neap tide.",
    ]
    assert markdown([*column(A, 60, 100, 90), *lines(texts, 60, 400)])[1:] == [" ".join(texts)]


@pytest.mark.parametrize("name", ["−−verbose", "$DEPTH : number"])
def test_a_bold_option_or_variable_is_no_heading(name):
    runs = [*column(A, 60, 100, 90), run(name, 60, 300, bold=True), *column(B, 96, 312, 80)]
    assert "heading" not in [block.kind for block in laid_out(runs)[0]]


def test_a_nested_item_at_the_very_foot_of_a_page_keeps_its_depth():
    runs = [
        *column(" ".join(paragraphs(1)), 60, 100, 90),
        run("1. Before the ferry sails", 60, 660),
        *column(f"1. {B[:330]}.", 84, 674, 80),
        run("2. Cast off", 84, 746),
    ]
    last = laid_out(runs)[0][-1]
    assert (last.is_edge, last.kind, last.level) == (True, "list_item", 1)
