from pagereader.evidence import Block, Line
from pagereader.reader import write_markdown
from pagereader.running_text import find_running_text
from tests.support.pdfs import paragraphs


def block(text, top, role="body"):
    box = (60, top, 500, top + 10)
    return Block(role, box, text, [Line(text, box)])


BODY = block(paragraphs(1)[0], 300)


def test_furniture_is_left_out_unless_asked_for():
    blocks = [block("7", 30, "furniture"), BODY]
    assert write_markdown(blocks, 800, keep_furniture=False).text == BODY.markdown
    assert write_markdown(blocks, 800, keep_furniture=True).text == f"7\n\n{BODY.markdown}"


def test_edges_are_short_paragraphs_apart_from_the_body():
    blocks = [block("Harbour Board", 90), BODY, block("Printed in Hull", 700)]
    assert write_markdown(blocks, 800, False).edges == ["Harbour Board", "Printed in Hull"]
    assert write_markdown(blocks, 800, True).edges == []


def test_titles_tables_notes_and_a_whole_body_are_never_edges():
    for role in ("title", "table", "footnote"):
        assert (
            write_markdown([block("Dues", 90, role), BODY, block("Paid", 700, role)], 800, False).edges == []
        )
    assert write_markdown([block("This page is left blank.", 90), block("x", 400)], 800, False).edges == []
    assert write_markdown([block("Dear member,", 110), block(BODY.markdown, 124)], 800, False).edges == []


def test_repeated_and_counting_edges_are_running_text():
    pages = [
        [("Tides", "Winds")[page % 2], f"Harbour report 2019, sheet {page + 41}", f"own {page * page} line"]
        for page in range(6)
    ]
    assert find_running_text(pages) == [edges[:2] for edges in pages]


def test_a_heading_stays_where_it_first_stands():
    assert find_running_text([["## Tides"]] * 3) == [[], ["## Tides"], ["## Tides"]]


def test_labels_that_count_and_distant_repeats_stay():
    for pages in (
        [[f"Invoice {1001 + page}", f"## Lesson of week {page}"] for page in range(5)],
        [["Summary"] if page % 5 == 0 else [] for page in range(20)],
        [["Only page"]],
    ):
        assert not any(find_running_text(pages))
