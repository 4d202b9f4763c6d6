from pagereader.markdown.writing import write_markdown
from tests.pagereader.layout.sheets import column, laid_out, lines, markdown, run
from tests.support.pdfs import paragraphs


def test_an_index_is_a_nested_list():
    index = [
        (0, "anchors, 12, 30f"), (1, "cables for, 14"), (1, "holding power in mud and in loose"),
        (2, "sand, 15–16"), (0, "berths"), (1, "dues for, 3,"), (2, "40, 41t"), (0, "buoys, 7. See also"),
        (2, "lights"), (0, "Cardiff, 9"), (0, "chains, 9n"), (0, "dredging, 2"), (0, "dues, 5"),
    ]  # fmt: skip
    runs = [run(text, 60 + 10 * indent, 200 + 12 * row) for row, (indent, text) in enumerate(index)]
    assert write_markdown(laid_out(runs)[0]).splitlines()[:7] == [
        "- anchors, 12, 30f",
        "    - cables for, 14",
        "    - holding power in mud and in loose sand, 15–16",
        "- berths",
        "    - dues for, 3, 40, 41t",
        "- buoys, 7. See also lights",
        "- Cardiff, 9",
    ]


def test_entries_in_lower_case_with_leaders_stay_apart():
    entries = [("anchors and their cables", "12"), ("berths for the ferries", "3, 40"), ("buoys", "7")]
    texts = [f"{name} ".ljust(44 - len(pages), ".") + f" {pages}" for name, pages in entries]
    assert markdown(lines(texts, 60, 200)) == [f"{name} ... {pages}" for name, pages in entries]


def test_a_short_index_amid_text_is_a_list_too():
    entries = ["anchors and cables, 12", "berths, 3, 40", "buoys and beacons, 7", "chains and ropes, 9"]
    runs = column(" ".join(paragraphs(1)), 60, 100, 90) + lines(entries, 60, 500)
    assert markdown(runs)[-4:] == [f"- {entry}" for entry in entries]
