"""Which lines are headings, and their levels, once the whole document is known."""

import pytest

from pagereader.document import assemble
from pagereader.layout.sheet import lay_out
from pagereader.markdown.writing import write_markdown
from pagereader.runs import Mark, Sheet
from tests.pagereader.layout.sheets import column, lines, run
from tests.support.pdfs import paragraphs

BODY = paragraphs(1)[0]


def page(*entries, **hints):
    """Each entry is a line, as its text, size and style, or None for a paragraph."""
    runs, top = [], 140
    for entry in entries:
        runs += (
            column(BODY, 72, top, 80) if entry is None else [run(entry[0], 72, top + 8, entry[1], **entry[2])]
        )
        top = runs[-1].box[3] + 9
    return Sheet(600, 800, runs, **hints)


def plain(text, size=10, **style):
    return text, size, style


def bold(text, size=10, **style):
    return plain(text, size, bold=True, font="Bold", **style)


def slide(*runs, **hints):
    return Sheet(363, 272, list(runs), **hints)


def written(*sheets):
    pages = assemble({number: lay_out(sheet)[0] for number, sheet in enumerate(sheets, 1)}, False)
    return "\n".join(map(write_markdown, pages.values())).splitlines()


def headings(*sheets):
    return [line for line in written(*sheets) if line.startswith("#")]


def test_text_beside_small_print_is_no_heading():
    notes = lines(["Depths are in metres below the datum of the chart, as sounded in spring"] * 4, 72, 300, 7)
    sparse = Sheet(600, 800, [run("Once an hour", 72, 200), *notes])
    assert headings(sparse) == ["## Once an hour"]
    assert headings(page(None, None, None), sparse) == []


def test_a_bold_line_that_heads_nothing_is_text():
    sheet = page(bold("1 Tides", 14), None, bold("Keep clear of the edge!"), bold("2 Winds", 14), None)
    assert headings(sheet) == ["## 1 Tides", "## 2 Winds"]


def test_a_line_that_is_a_little_larger_or_underlined_heads_the_text_under_it():
    assert headings(page(None, plain("Who is in charge?", 11), None)) == ["## Who is in charge?"]
    sheet = page(None, plain("Before you start"), None)
    assert headings(sheet) == []
    left, _, right, bottom = next(each.box for each in sheet.runs if each.text.startswith("Before"))
    sheet.rules = [(left, bottom - 1, right, bottom)]
    assert headings(sheet) == ["## Before you start"]


def test_a_few_words_in_a_typeface_of_their_own_head_the_text_under_them():
    assert headings(page(None, plain("Tidal range", font="Sans-Medium"), None)) == ["## Tidal range"]
    assert headings(page(None, plain("Tidal range", font="ABCDEF+Serif#2"), None)) == []


def test_a_measure_is_no_section_where_sections_are_bold():
    sections = [page(bold(f"1.{number} Trial", 12), None) for number in range(1, 7)]
    assert len(headings(*sections, page(None, plain("1.5 Volt dry cells"), None))) == len(sections)


def test_a_byline_that_is_a_little_larger_is_no_heading():
    assert headings(page(None, plain("Ada Quay¹, Bo Keel²", 11), None)) == []


def test_the_label_of_a_note_opens_no_section():
    assert headings(page(None, bold("Note:", 13), None)) == []


def test_a_bold_name_with_a_short_value_is_no_heading():
    assert headings(page(None, bold("Berths: 4", marks=(Mark("bold", "Berths:", 0),)), None)) == []


def test_a_name_in_bold_code_is_no_heading():
    term = bold("TIDE_TABLE", fixed_width=True, marks=(Mark("code", "TIDE_TABLE", 0),))
    assert headings(page(None, term, None)) == []


def test_a_short_clause_among_long_ones_is_no_heading():
    clauses = ["1.1 Ropes are checked each week;", "1.2 Chains are checked each month; and", "1.3 Why not"]
    assert headings(page(None, *map(plain, clauses), None)) == []


@pytest.mark.parametrize("text", ["Table A-3. Dues by berth", "Illustration 4: The north quay"])
def test_a_bold_caption_is_no_heading(text):
    assert headings(page(None, bold(text), None)) == []


def test_a_bookmark_names_the_heading_and_not_a_sentence_that_cites_it():
    title = "Mooring at the outer berths in winter"
    sheet = page(bold(title, 9), plain(f"See {title}."), None, bookmarks=[(1, title)])
    assert headings(sheet) == [f"## {title}"]


def test_code_in_a_heading_does_not_change_its_level():
    marks = (Mark("bold", "2 Using", 0), Mark("code", "moorctl", 8))
    sheet = page(bold("1 Tides", 14), None, plain("2 Using moorctl", 14, marks=marks), None)
    assert headings(sheet) == ["## 1 Tides", "## 2 Using moorctl"]


def test_the_type_of_a_chapter_s_label_does_not_change_its_level():
    chapters = [
        page(bold(f"Chapter {number}", 20), bold(name, 25), None)
        for number, name in enumerate(["Tides and currents", "Fog"], 1)
    ]
    assert headings(*chapters) == ["# Chapter 1 Tides and currents", "# Chapter 2 Fog"]


def test_levels_that_an_author_skipped_are_closed_up():
    sheet = page(
        bold("Tides", 13, tag="H3"), None, bold("Gauges", tag="H5"), None, bold("Winds", 13, tag="H3")
    )
    assert headings(sheet) == ["## Tides", "### Gauges", "## Winds"]


def test_where_one_type_serves_all_depths_a_heading_with_no_number_lies_under_the_last_with_one():
    titles = ["1.0 Tides", "1.1 Gauges", "2.0 Berths", "North Quay", "References"]
    found = headings(*(page(bold(title), None) for title in titles))
    assert found == ["## 1.0 Tides", "### 1.1 Gauges", "## 2.0 Berths", "### North Quay", "## References"]


def talk(title, *runs, **hints):
    return slide(run(title, 8, 9, 14), *runs, **hints)


ITEMS = lines(["• Hemp rots in the wet", "• Wire rusts from within"], 20, 100, 11)


def test_a_cover_in_the_type_of_the_slides_has_the_title():
    cover = slide(run("Moorings", 150, 80, 14), run("Ada Quay of the Harbour Board", 110, 130, 11))
    assert headings(cover, talk("Ropes", *ITEMS), talk("Chains", *ITEMS)) == [
        "# Moorings",
        "## Ropes",
        "## Chains",
    ]


def test_a_block_s_title_is_a_heading():
    assert headings(talk("Ropes", run("Drawbacks", 20, 84, 12), *ITEMS))[1:] == ["## Drawbacks"]


def test_a_block_on_a_panel_is_no_figure():
    sheet = talk("Ropes", run("Drawbacks", 20, 84, 12), *ITEMS, drawings=[(14, 80, 350, 130)])
    assert [line for line in written(sheet) if line][1:3] == ["## Drawbacks", "- Hemp rots in the wet"]


def test_the_only_words_on_a_slide_are_its_title():
    assert headings(slide(run("Any questions?", 120, 120, 14))) == ["## Any questions?"]


def test_a_slide_s_title_may_be_a_sentence():
    title = "Every rope in the harbour must be replaced."
    assert headings(talk(title, *ITEMS)) == [f"## {title}"]


@pytest.mark.parametrize("shown", ["Forty tonnes", "“We lost three sailings”"])
def test_a_slide_has_its_title_where_the_others_do_and_what_is_larger_is_on_show(shown):
    deck = [talk(title, *ITEMS) for title in ("Ropes", "Chains", "Buoys")]
    assert headings(*deck, talk("Losses", run(shown, 10, 120, 28)))[3:] == ["## Losses"]


def test_the_linked_entries_of_an_outline_are_no_headings():
    entries = [
        run(text, 20, 80 + 40 * row, 11, bold=True) for row, text in enumerate(["Ropes", "Chains", "Buoys"])
    ]
    outline = talk("Today", *entries, jumps=[each.box for each in entries], bookmarks=[(1, "Chains")])
    assert headings(outline) == ["## Today"]


def test_a_bold_footer_that_names_a_short_chapter_is_left_out():
    pages = [page(None, None) for _ in range(5)]
    for number, sheet in enumerate(pages, 1):
        sheet.runs.append(run("Chapter 2. Fog" if number == 5 else "Chapter 1. Tides", 72, 745, bold=True))
        sheet.runs += [run(str(number), 520, 745)] * (number < 5)
    assert not [line for line in written(*pages) if "Fog" in line]
