"""Faults that pages of manuals and slides showed."""

import pytest

from pagereader.document import assemble
from pagereader.layout.joining import Joiner
from pagereader.layout.sheet import lay_out
from pagereader.markdown.writing import write_markdown
from pagereader.runs import Sheet
from tests.pagereader.layout.sheets import cells, column, laid_out, lines, markdown, roles, run
from tests.support.pdfs import page_text

PROSE = column(page_text(1), 60, 100, 90)
TOP = PROSE[-1].box[3] + 30


def under_prose(runs, **graphics):
    return markdown(PROSE + runs, **graphics)[len(markdown(PROSE)) :]


def document(*pages):
    assembled = assemble({number: laid_out(runs)[0] for number, runs in enumerate(pages, 1)}, False)
    return [write_markdown(blocks).split("\n\n") for blocks in assembled.values()]


def test_entries_that_stand_further_apart_than_the_texts_lines_are_paragraphs():
    entries = ["depth: the depth of the berth in metres", "quay: its name", "draught: that of the vessel"]
    assert under_prose([run(text, 60, TOP + 17 * row) for row, text in enumerate(entries)]) == entries


def test_lines_that_end_early_keep_their_breaks():
    entries = ["all - builds it", "compile - compiles every directory of the tree", "clean - tidies"]
    assert under_prose(lines(entries, 60, TOP)) == ["  \n".join(entries)]


def test_a_narrow_paragraph_under_a_wide_one_has_no_breaks():
    text = "the harbour board met in spring and agreed on the new dues for all vessels that lie at the quay"
    assert under_prose(column(text, 60, TOP, 30)) == [text]


def test_short_descriptions_are_not_joined_past_their_terms():
    texts = ["Union", "the union of two sorted sets", "Difference", "the difference of two sets"]
    runs = [run(text, 60, 200 + 45 * row, 10 if row % 2 else 8) for row, text in enumerate(texts)]
    assert markdown(runs) == texts


def test_code_in_a_proportional_font_is_fenced_and_a_list_with_semicolons_is_not():
    code = [("int depth(Berth b)", 0), ("{", 0), ("d = sound(b);", 10), ("return d;", 10), ("}", 0)]
    runs = [run(text, 80 + indent, TOP + 12 * row) for row, (text, indent) in enumerate(code)]
    assert under_prose(runs) == ["```\nint depth(Berth b)\n{\n  d = sound(b);\n  return d;\n}\n```"]
    clauses = lines(["the quay (north);", "the pier (south);", "the mole (east);"], 80, TOP)
    assert "```" not in "".join(under_prose(clauses))


def test_a_framed_listing_with_a_bar_beside_it_is_no_cell():
    runs = [
        run(text, 80, TOP + 12 * row, fixed_width=True) for row, text in enumerate(["$ make", "$ make all"])
    ]
    walls = [(x, TOP - 5, x + 1, TOP + 30) for x in (60, 70, 500)]
    assert under_prose(runs, rules=walls) == ["```\n$ make\n$ make all\n```"]


def test_a_definitions_category_stays_with_it():
    runs = [run("[Function]", 460, TOP), run("int depth (berth)", 60, TOP), run("Sounds it.", 90, TOP + 12)]
    assert under_prose(runs) == ["[Function] int depth (berth)  \nSounds it."]


def test_a_label_that_fills_its_tab_stop_begins_an_item():
    assert under_prose(lines(["9. cast off", "10.raise the sail"], 60, TOP)) == [
        "9. cast off",
        "10. raise the sail",
    ]


def test_a_slides_title_over_nothing_but_code_is_a_heading():
    code = [run(f"moor(berth_{row});", 60, 150 + 14 * row, 12, fixed_width=True) for row in range(3)]
    blocks, _ = lay_out(Sheet(800, 600, [run("Example", 60, 50, 30), *code]))
    assert [block.kind for block in blocks] == ["heading", "code"]


def test_a_title_that_several_slides_have_stays_on_each():
    slides = {
        number: lay_out(
            Sheet(800, 600, [run("Results", 40, 30, 24), *column(page_text(number), 60, 150, 50, 20)[:5]])
        )[0]
        for number in (1, 2, 3)
    }
    assert [write_markdown(blocks[:1]) for blocks in assemble(slides, False).values()] == ["## Results"] * 3


def test_a_number_on_a_ball_begins_an_item():
    runs = [run("1 Moorings", 62, 200, 14), run("2 Dues", 62, 240, 14)]
    assert markdown(runs, dots=[(60, 201, 72, 213), (60, 241, 72, 253)]) == ["1. Moorings", "2. Dues"]


def test_a_listing_with_its_numbers_outside_its_frame_is_fenced():
    runs = [
        each
        for row, text in enumerate(["moor(a);", "moor(b);"])
        for each in (run(str(row + 1), 60, TOP + 12 * row), run(text, 75, TOP + 12 * row, fixed_width=True))
    ]
    walls = [(x, TOP - 5, x + 1, TOP + 30) for x in (70, 500)]
    assert under_prose(runs, rules=walls) == ["```\n1  moor(a);\n2  moor(b);\n```"]


def test_an_item_that_is_carelessly_indented_follows_its_number():
    runs = [
        run("1. Cast off", 60, TOP),
        run("2. Raise the sail", 80, TOP + 14),
        run("3. Steer", 60, TOP + 28),
    ]
    assert under_prose(runs) == ["1. Cast off", "2. Raise the sail", "3. Steer"]


def test_a_term_with_a_capital_among_others_is_no_heading():
    runs = [
        each
        for row, term in enumerate(["DUES", "berth.log", "tide.log"])
        for each in (
            run(term, 60, TOP + 40 * row, bold=True),
            run("Kept for a year.", 80, TOP + 40 * row + 12),
        )
    ]
    assert not [text for text in under_prose(runs) if text.startswith("#")]


@pytest.mark.parametrize(
    ("end", "start", "joint"), [("(http://www.", "hull.org) now", ""), ("www.hull.org.", "ships may", " ")]
)
def test_an_address_that_is_broken_at_a_dot_gets_no_space(end, start, joint):
    assert Joiner([end, start]).join([f"see {end}", start]) == f"see {end}{joint}{start}"


def test_a_bold_term_in_lower_case_leaves_the_paragraph_before_it():
    runs = [
        run("Moves the ship to the next berth along the quay.", 90, TOP),
        run("next-quay", 60, TOP + 12, bold=True),
    ]
    assert under_prose(runs) == ["Moves the ship to the next berth along the quay.", "next-quay"]


def test_a_chapters_title_alone_on_its_page_is_a_heading():
    assert markdown([run("Chapter 1", 90, 160, 20), run("Tides", 90, 200, 25)]) == ["# Chapter 1 Tides"]


def test_a_running_head_that_repeats_a_numbered_heading_is_left_out():
    pages = [
        [run(name, 60, 95, italic=True), run(name, 60, 140, 14), *column(page_text(seed), 60, 170, 90)]
        for seed, name in enumerate(["2.1 Tides", "2.2 Dues", "2.3 Berths"])
    ]
    assert [sum("2." in text for text in page) for page in document(*pages)] == [1, 1, 1]


def test_labels_among_strokes_put_the_order_in_doubt():
    labels = [
        run(text, 100 + 40 * at, TOP + 20 * at) for at, text in enumerate(["sea", "lock", "dock", "quay"])
    ]
    assert laid_out(PROSE + labels, drawings=[(95, TOP, 260, TOP + 80)])[1] == ["doubtful_order"]
    assert laid_out(PROSE + labels)[1] == []


def test_a_page_of_nothing_but_labels_among_strokes_is_a_drawing():
    labels = [run(f"R{at}", 60 + 19 * at, 400 + 14 * at) for at in range(24)]
    strokes = [(left, top + 11, left + 18, top + 13) for left, top, _, _ in (each.box for each in labels)]
    assert "drawing" in laid_out(labels, drawings=strokes)[1]
    assert laid_out(PROSE + labels, drawings=strokes)[1] == ["doubtful_order"]


@pytest.mark.parametrize("is_drawn_by_columns", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        [["Name", "Role", "Office"], ["Ada Quay", "Pilot", "North Pier"]],
        [["2019", "2020", "2021"], ["12", "15", "19"]],
        [["1", "Rope", "4.50"], ["2", "Chain", "9.00"]],
        [["", "North", "South"], ["Depth", "deep", "shallow"]],
    ],
)
def test_two_rows_with_no_rules_are_in_doubt(rows, is_drawn_by_columns):
    runs = sorted(cells(rows, [60, 200, 330], TOP), key=lambda each: each.box[0] * is_drawn_by_columns)
    assert laid_out(PROSE + runs)[1] == ["hard_table"]


def test_a_row_of_figures_under_their_years_is_a_table():
    runs = cells([["2019", "2020", "2021"], ["12", "15", "19"]], [60, 200, 330], TOP)
    assert under_prose(runs) == ["| 2019 | 2020 | 2021 |\n| --- | --- | --- |\n| 12 | 15 | 19 |"]


@pytest.mark.parametrize(
    ("other", "word"), [("the terms of it", "re-sign"), ("the agree- ment of it", "resign")]
)
def test_a_hyphen_that_changes_a_word_stays_unless_the_page_breaks_words(other, word):
    broken = ["Both must re-", "sign it"]
    assert Joiner([*broken, other]).join(broken) == f"Both must {word} it"


@pytest.mark.parametrize("note", ["Prices Exclude VAT", "Not Valid Without Signature"])
def test_a_note_in_title_case_beside_the_page_number_is_kept(note):
    assert under_prose([run(note, 60, 761, 8), run("7", 520, 760)]) == [note]


def test_a_sections_name_beside_the_page_number_is_left_out():
    page = [run("Mooring Lines", 60, 70, 14), *PROSE, run("Mooring Lines", 60, 761), run("7", 520, 760)]
    assert [text for text in document(page)[0] if "Mooring Lines" in text] == ["## Mooring Lines"]


def test_the_first_reference_at_the_foot_of_a_page_is_no_imprint():
    entry = ["Quay, A. 2002. Tides of the northern sea. In Journal", "of the Harbour Board, 12."]
    runs = [*column(page_text(2) * 3, 60, 100, 90)[:45], run("References", 60, 690, 13, bold=True)]
    assert markdown([*runs, *lines(entry, 60, 712), run("8", 295, 755)])[-1] == " ".join(entry)


def test_a_covers_authors_and_date_are_no_headings():
    cover = [
        run("Tides of the North", 150, 200, 24),
        run("Ada Quay", 200, 300, 16),
        run("May 2020", 200, 400, 16),
    ]
    cover += lines(["Harbour Board, North Pier, Hull", "All of its offices and stations too"], 150, 600)
    assert document(cover, PROSE)[0][:3] == ["# Tides of the North", "Ada Quay", "May 2020"]


def test_a_byline_over_the_first_section_is_no_heading():
    head = [run("Tides of the North", 150, 20, 20), run("Ada Quay", 200, 50, 12)]
    section = run("1 Gauges", 60, 75, 14, bold=True)
    assert document([*head, section, *PROSE])[0][:3] == ["# Tides of the North", "Ada Quay", "## 1 Gauges"]


def test_a_chapters_contents_end_at_their_last_entry():
    entries = [run(f"2.{row} Moorings . . . . . . . {row}", 60, TOP + 30 + 12 * row) for row in (1, 2, 3)]
    section = [run("2.1 Moorings", 60, TOP + 100, 16, bold=True), run("They are let yearly", 60, TOP + 130)]
    texts = under_prose([run("Contents", 60, TOP, 16, bold=True), *entries, *section])
    assert texts[-2].lstrip("#") == " 2.1 Moorings"


def test_a_path_that_is_broken_at_its_first_slash_is_whole():
    assert Joiner([]).join(["notably /", "var/mail and more"]) == "notably /var/mail and more"
    assert Joiner([]).join(["either speed /", "distance or time"]) == "either speed / distance or time"


def test_a_footnote_goes_on_in_the_next_column():
    start, end = "¹ The dues were set by the board in the", "spring of that year, and were never raised."
    text = column(page_text(1), 60, 100) + column(page_text(2), 320, 100)
    runs = [*column(start, 60, 660, 24, 8), *text, *column(end, 320, 660, 24, 8)]
    assert roles(runs)[-1] == ("footnote", f"{start} {end}")


def test_a_caption_across_the_gutter_does_not_mix_the_columns():
    left, right = column(page_text(1), 60, 100, 32)[:12], column(page_text(2), 400, 100, 32)[:12]
    left += column(page_text(3), 60, 244, 46)[:4]
    right += column(page_text(4), 310, 244, 46)[:4]
    texts = markdown(
        lines(["The harbour as the pilots saw it", "in the spring of the great flood"], 230, 150, 8)
        + right
        + left
    )
    assert [text[:20] for text in (texts[0], texts[-1])] == [left[0].text[:20], "The harbour as the p"]


def test_a_rule_under_two_columns_ends_both():
    places = [(60, 100), (320, 100), (60, 400), (320, 400)]
    stories = [column(page_text(seed), *place)[:6] for seed, place in enumerate(places, 1)]
    runs = [each for story in stories for each in story]
    for divided in (markdown(runs, rules=[(60, 300, 540, 301)]), markdown([*runs, run("_" * 96, 60, 300)])):
        text = " ".join(divided)
        starts = [text.index(story[0].text) for story in stories]
        assert starts == sorted(starts)
        assert "_" not in text


def test_headings_over_a_page_of_code_are_found():
    code = [run(f"depth[{row}] = sound(berth);", 60, 200 + 12 * row, fixed_width=True) for row in range(20)]
    headings = [
        run("Appendix B. Programs for the Harbour", 60, 130, 14),
        run("B.1 The Tide Gauge and Its Log", 60, 170, 14),
    ]
    assert [block.kind for block in laid_out(headings + code)[0]] == ["heading", "heading", "code"]


def test_a_label_at_the_tab_stop_of_others_is_one_too():
    runs = cells([["1301", "Tides and currents"], ["1302", "Knots"]], [60, 110], TOP, pitch=60)
    assert under_prose(runs) == ["1301 Tides and currents", "1302 Knots"]


def test_a_definitions_arguments_go_on_in_the_next_line():
    runs = [run("[Function]", 460, TOP), run("int depth (berth,", 60, TOP, 11), run("tide)", 110, TOP + 14)]
    assert under_prose(runs) == ["[Function] int depth (berth, tide)"]


def test_a_running_head_that_one_page_has_is_known_by_its_place():
    names = ["Tides of the north"] * 3 + ["How the dues of a vessel are set by the board"]
    text = column(f"goes on from the page before. {page_text(1)}", 60, 100, 90)
    pages = document(*([run(name, 510 - 5 * len(name), 50), *text] for name in names))
    assert pages[3] == pages[0]
    assert pages[3][0].startswith("goes on")


def test_a_footer_that_repeats_a_numbered_heading_is_left_out():
    pages = [
        [run(name, 60, 70, 14), *PROSE, run(name, 60, 760, bold=True), run(str(number), 520, 760)]
        for number, name in enumerate(["2.1 Tides", "2.2 Dues", "2.3 Berths"], 1)
    ]
    assert [sum("2." in text for text in page) for page in document(*pages)] == [1, 1, 1]


def test_the_labels_of_a_tree_of_straight_strokes_are_left_out():
    walls = [(x, TOP + 12, x + 1, TOP + 50) for x in (100, 180, 260, 340)]
    labels = [
        run(text, 90 + 80 * at, TOP + 52 + 3 * at, 8)
        for at, text in enumerate(["ebb", "flood", "neap", "slack"])
    ]
    runs = [*labels, run("Figure 1: Kinds of tide", 150, TOP + 80)]
    blocks, _ = laid_out(PROSE + runs, rules=[(100, TOP + 12, 341, TOP + 13), *walls])
    assert "ebb" not in write_markdown(blocks)


def test_the_last_word_of_a_stretched_line_stays_in_it():
    words = ["these", "rates", "stand", "among", "files"]
    runs = [run("The dues are set by the board.", 60, TOP)]
    runs += [run(word, 60 + 40 * at, TOP + 12) for at, word in enumerate(words)]
    assert "among files dues.txt" in under_prose([*runs, run("dues.txt", 60, TOP + 24)])[-1]
