import pytest

from pagereader.layout.furniture import reasons
from pagereader.markdown.writing import write_block
from pagereader.runs import Run
from tests.pagereader.layout.sheets import column, laid_out, lines, markdown, roles, run
from tests.support.pdfs import page_text

BODY = column(page_text(2) + page_text(3), 60, 110, 90)


def furniture(runs, **graphics):
    return [text for role, text in roles(runs, **graphics) if role == "furniture"]


@pytest.mark.parametrize(
    "runs",
    [
        [run("17", 295, 720)],
        [run("Page 3 of 12", 480, 750)],
        [run("– iv –", 290, 40)],
        [run("44", 60, 80), run("THE HARBOUR BOARD", 250, 80)],
        [run("Coastal Studies 12 (2019) 33-48", 60, 45, 8)],
        [run("2 Annual Report", 60, 755, 8)],
        [run("Download date: 3 May 2020", 60, 765, 8)],
        [run("Revision: 2.4", 60, 706, 12), run("Form 119-A", 270, 706, 12), run("June 2019", 490, 706, 12)],
        [run("Coast. Stud. (1981). 4, 117", 60, 66, 9)],
        [run("© 2020 The Harbour Board. All rights reserved.", 60, 700, 7)],
        [Run("Downloaded on 3 May", (10, 300, 18, 380), 8, "Serif", angle=90)],
        [run("DRAFT", 200, 400, 60, tilted=True)],
    ],
    ids=lambda runs: runs[0].text,
)
def test_furniture_is_found(runs):
    assert sorted(furniture(BODY + runs)) == sorted(run.text for run in runs)


@pytest.mark.parametrize(
    "runs",
    [
        [run("Harbour Dues in 2019", 60, 30, 24)],
        [run("3. Moorings", 60, 68, 12, bold=True), run("Boats lie at the north quay.", 60, 88)],
        [run("Report for 2019", 60, 35, 15)],
        [run("3) a boat that is no barge", 60, 40)],
        [run("x = 2 + y", 200, 50, math=2)],
        [run("¹ See Knots, ISBN 978-1", 60, 755, 8)],
        [run("Invoice No. 1042", 450, 40)],
        [run("Lentil Soup for Sailors", 60, 35)],
        [run("and so the matter was dropped.", 60, 65)],
        [run("¹ See https://example.org/dues", 60, 755, 8)],
        [run("4 The board met twice in 2019.", 60, 755, 8)],
        [run("Source: harbour board, 2019", 60, 755, 8)],
        [run("Figure 3. The quay in 2019", 60, 755, 8)],
    ],
    ids=lambda runs: runs[0].text,
)
def test_titles_notes_and_stray_lines_are_kept(runs):
    assert furniture(BODY + runs) == []


FULL_PAGE = lines([line.text for line in BODY * 3][:50], 60, 110)
"""It ends 90 points above the foot."""


@pytest.mark.parametrize("number", [[], [run("7", 295, 775)], [run("Page 7 of 9", 480, 775)]], ids=len)
@pytest.mark.parametrize("top", [722, 735, 750])
@pytest.mark.parametrize(
    "last",
    [
        [("KNOWN HAZARDS", 60, 10, True)],
        [("Outlook for 2020", 60, 13, True)],
        [("Appendix 2", 60, 12, True)],
        [("The county has refused the licence for the marsh, and so the board must", 60, 10, False)],
        [("Smith et al. found that the copyright of the charts lay with the", 60, 10, False)],
        [("Amount due: $1,204.50", 400, 9, False)],
        [("Balance", 380, 10, False), ("1204.50", 480, 10, False)],
        [("Heron", 60, 10, False), ("12", 200, 10, False), ("450", 300, 10, False)],
        [("To find the copyright notices, search all the files for them.", 60, 8, False)],
        [("Warning: deep water", 60, 8, False)],
        [("Prices exclude VAT", 60, 8, False)],
        [("n = 42", 60, 8, False)],
        [("Each value is the mean of 12", 60, 8, False)],
        [("Do not moor at the fuel berth", 60, 8, False)],
        [("18", 60, 8, False), ("See the minutes of the board for that year.", 85, 8, False)],
        [("15", 60, 8, False), ("https://example.org/dues", 85, 8, False)],
        [("Index . . . . . . . . . . . . 245", 60, 10, False)],
    ],
    ids=lambda last: last[0][0],
)
def test_the_last_line_of_a_full_page_is_kept(last, top, number):
    runs = [run(text, left, top, size, bold=bold) for text, left, size, bold in last]
    assert furniture(FULL_PAGE + runs + number) == [each.text for each in number]


@pytest.mark.parametrize("title", ["Licence Agreement", "Version 2 changes", "Moorings"])
def test_a_heading_at_the_top_of_a_numbered_page_is_kept(title):
    runs = [run(title, 60, 30, 12, bold=True), *column(page_text(2), 60, 50, 90), run("7", 295, 765)]
    assert furniture(runs, rules=[(60, 45, 520, 45)]) == ["7"]


def test_a_note_beside_the_page_number_is_kept_and_a_name_is_not():
    number = run("7", 520, 760)
    assert furniture([*BODY, run("Prices exclude VAT", 60, 761, 8), number]) == ["7"]
    assert sorted(furniture([*BODY, run("Port of Hull", 60, 761, 8), number])) == ["7", "Port of Hull"]


def test_a_title_over_text_that_begins_in_lower_case_is_kept():
    assert furniture([run("Mooring", 60, 40, 15), *column(page_text(2).lower(), 60, 110, 90)]) == []


def test_a_release_is_no_amount():
    blocks, _ = laid_out([run("Harbour Guide, Release 12.18", 380, 40, bold=True), *BODY])
    assert blocks[0].is_edge


def test_a_title_beside_the_page_number_is_kept():
    assert furniture([run("Results", 60, 60, 16), run("7", 520, 66), *BODY]) == ["7"]


def test_the_doi_of_the_last_reference_is_kept():
    assert furniture([*FULL_PAGE, run("https://doi.org/10.1108/978-1", 85, 722)]) == []


def test_the_last_entry_of_the_contents_is_kept():
    entries = [("Tides", "3", 690), ("Winds", "19", 710), ("References", "101", 735)]
    runs = [
        each
        for title, page, top in entries
        for each in (run(title, 60, top), run(page, 500 - 5 * len(page), top))
    ]
    assert furniture(BODY + runs) == []


def test_each_block_that_is_left_out_says_why():
    margins = [run("Tides", 60, 40), run("44", 500, 40), run("© The Board", 60, 730, 7)]
    blocks, _ = laid_out([*BODY, *margins, run("Harbour Board", 300, 770, bold=True, tag="Artifact")])
    assert {block.text: block.left_out for block in blocks if block.left_out} == {
        "44": reasons.IS_NUMBER,
        "Tides": reasons.BESIDE_NUMBER,
        "© The Board": reasons.IS_NOTICE,
        "Harbour Board": reasons.TAGGED,
    }


def test_a_tiled_watermark_stays_out_of_the_text():
    tiles = [run("Internal copy", 80, top, 14, tilted=True, watermark=True) for top in (120, 300, 500)]
    assert markdown(BODY + tiles) == markdown(BODY)


def test_a_short_line_under_the_running_head_is_kept():
    head = [run("24", 60, 22), run("TIDES", 480, 22)]
    assert furniture([*BODY, *head, run("Example 10", 60, 55, bold=True)]) == ["24", "TIDES"]


def test_a_line_that_may_be_a_header_is_kept_and_raises_no_doubt():
    blocks, hazards = laid_out([*BODY, run("Moorings and Dues", 60, 66, 13)])
    assert (write_block(blocks[0]), hazards) == ("## Moorings and Dues", [])


def test_the_label_of_an_axis_at_the_side_is_kept():
    label = Run("Depth (m)", (55, 600, 63, 640), 8, "Serif", angle=90)
    assert furniture([*BODY, label], drawings=[(80, 560, 280, 700)]) == []


def test_a_page_with_one_line_keeps_it():
    assert furniture([run("Annex 2019", 60, 30), run("9", 295, 760)]) == ["9"]


def test_a_manuscript_loses_its_line_numbers():
    numbers = lines([str(number) for number in range(101, 101 + len(BODY))], 30, 110)
    assert [block for block in roles(BODY + numbers) if block[0] != "furniture"] == roles(BODY)


def test_a_running_head_does_not_join_double_spaced_text():
    text = [run(line.text, 60, 80 + 25 * row) for row, line in enumerate(BODY)]
    assert furniture([run("Tides and Silt 12", 420, 55), *text]) == ["Tides and Silt 12"]


def test_a_page_number_centred_under_a_footer_is_found():
    footer = [run("Harbour Board", 267, 735), run("4", 297, 748)]
    assert sorted(furniture([*BODY, *footer])) == ["4", "Harbour Board"]


def test_a_figure_in_the_middle_of_a_row_is_not_the_pages_number():
    assert furniture([run("Bergen", 60, 40), run("4", 200, 40), *BODY]) == []


def test_a_transcript_loses_its_line_numbers():
    speech = ["Q. Did you see it leave the quay", "that night?", "A. No."] * 5
    numbers = [str(number + 1) for number in range(len(speech))]
    assert furniture(lines(numbers, 60, 200) + lines(speech, 100, 200)) == [" ".join(numbers)]
