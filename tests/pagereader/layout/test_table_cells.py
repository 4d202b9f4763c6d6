"""Tables as a program draws them, read from the PDF."""

import random
import re
import textwrap

import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject
from reportlab.pdfgen.canvas import Canvas

from pagereader.evidence import PageRef
from pagereader.gather import gather
from tests.support.pdfs import WORDS, paragraphs

FIGURES = [["Port", "Boats", "Dues"], ["Bergen", "12", "3.50"], ["Hull", "9", "4.25"], ["Cork", "7", "1.00"]]
LEFTS = [100, 200, 300]


class Drawing:
    """A page whose heights are counted from the top."""

    def __init__(self, path):
        self.path, self.canvas = path, Canvas(str(path), pagesize=(600, 800), invariant=True)
        self.lines(textwrap.wrap(paragraphs(1)[0], 90), 72, 100)

    def lines(self, texts, left, top, font="Helvetica", centred=False):
        self.canvas.setFont(font, 10)
        draw = self.canvas.drawCentredString if centred else self.canvas.drawString
        for number, text in enumerate(texts):
            draw(left, 800 - top - 12 * number, text)

    def rows(self, rows, lefts=LEFTS, top=220, space=4, **style):
        """Cell by cell. Returns where the next row would stand."""
        for row in rows:
            for text, left in zip(row, lefts, strict=True):
                self.lines(text.split("\n") if text else [], left, top, **style)
            top += 12 * max(text.count("\n") + 1 for text in row) + space
        return top

    def rules(self, *heights, left=95, right=380):
        for y in heights:
            self.canvas.line(left, 800 - y, right, 800 - y)

    def walls(self, *places, top, bottom):
        for x in places:
            self.canvas.line(x, 800 - top, x, 800 - bottom)

    def fill(self, left, top, right, bottom, grey=0.85):
        self.canvas.setFillGray(grey)
        self.canvas.rect(left, 800 - bottom, right - left, bottom - top, stroke=0, fill=1)
        self.canvas.setFillGray(0)

    def read(self, edit=None):
        """The tables, and whether cells are in doubt."""
        self.canvas.save()
        if edit:
            edit(self.path)
        evidence = gather(PageRef(str(self.path), 1))
        self.blocks = evidence.blocks
        return [block for block in self.blocks if block.kind == "table"], "hard_table" in evidence.hazards


@pytest.fixture
def page(tmp_path):
    return Drawing(tmp_path / "table.pdf")


def unwrapped(rows):
    return [[text.replace("\n", " ") for text in row] for row in rows]


def spans(table):
    return {cell.text: (cell.rows, cell.columns) for cell in table.cells if cell.rows * cell.columns > 1}


def test_the_order_of_drawing_states_wrapped_cells_with_no_rules(page):
    rows = [
        ["Item", "Meaning", "Amount"],
        ["Annual mooring\nCharge", "Paid each\nApril", "420.00"],
        ["Visitor night", "Paid on arrival", "18.50"],
        ["Crane hire", "Charged by\nThe Hour", "95.00"],
    ]
    page.rows(rows, space=0)
    [table], doubted = page.read()
    assert (table.rows, doubted) == (unwrapped(rows), False)


def test_cells_that_were_drawn_line_by_line_are_joined_by_their_words_and_doubted(page):
    page.rows([FIGURES[0], ["Bergen harbour", "12", "3.50"], ["and islands", "", ""], *FIGURES[2:]], space=0)
    [table], doubted = page.read()
    assert (table.rows[1], len(table.rows), doubted) == (
        ["Bergen harbour and islands", "12", "3.50"],
        4,
        True,
    )


def test_columns_half_an_em_apart_stay_apart(page):
    rows = [["Port", "2019", "2020"], *([port, "0.25", "0.75"] for port in ("Bergen", "Hull", "Cork"))]
    page.rows(rows, [100, 200, 226])
    page.rules(208, 224, 274, right=255)
    assert page.read()[0][0].rows == rows


def test_short_rules_state_what_a_heading_spans(page):
    page.lines(["Boats"], 245, 220, centred=True)
    page.lines(["Dues"], 365, 220, centred=True)
    page.rows(
        [["Port", "In", "Out", "Due", "Paid"], *[["Hull", "1.5", "2.5", "3.5", "4.5"]] * 3],
        [100, 200, 260, 320, 380],
        238,
    )
    page.rules(208, 243, 294, right=410)
    page.rules(225, left=196, right=294)
    page.rules(225, left=316, right=410)
    [table], doubted = page.read()
    assert (spans(table), doubted) == ({"Boats": (1, 2), "Dues": (1, 2)}, False)
    assert [cell.text for cell in table.cells if cell.is_header][-1] == "Paid"


def test_a_label_between_two_rows_spans_them_and_is_doubted(page):
    lefts = [100, 200, 300]
    top = page.rows([["Port", "Season", "Dues"]], lefts)
    for port in ("Bergen", "Hull"):
        page.lines([port], 100, top + 8)
        top = page.rows([["", "Spring", "3.50"], ["", "Autumn", "4.25"]], lefts, top)
    page.rules(208, 224, 290)
    [table], doubted = page.read()
    assert (spans(table), len(table.rows), doubted) == ({"Bergen": (2, 1), "Hull": (2, 1)}, 5, True)


def test_a_centred_section_heading_spans_the_table(page):
    top = page.rows(FIGURES[:3])
    page.lines(["Inland"], 212, top, centred=True)
    page.rows(FIGURES[2:], top=top + 16)
    page.rules(208, 224, 257, 273, 306)
    assert spans(page.read()[0][0]) == {"Inland": (1, 3)}


def test_shading_parts_cells_as_rules_do(page):
    rows = [["Port", "Keeper"], ["Bergen", "Ada Holm\nBo Lind"], ["Hull", "Cy Moor"]]
    for top, bottom in ((208, 224), (224, 252), (252, 268)):
        page.fill(95, top, 195, bottom)
        page.fill(195, top, 295, bottom, 0.9)
    for column, left in enumerate(LEFTS[:2]):  # Column by column, so that the order says nothing.
        for row, top in zip(rows, (220, 236, 264), strict=True):
            page.lines(row[column].split("\n"), left, top)
    [table], doubted = page.read()
    assert (table.rows, doubted) == (unwrapped(rows), False)


def test_rules_under_some_columns_do_not_cut_a_table_in_two(page):
    page.rows(FIGURES)
    page.rules(208, 224, 274, right=250)
    assert [table.rows for table in page.read()[0]] == [FIGURES]


def test_two_tables_between_rules_of_one_width_stay_two(page):
    page.rows(FIGURES)
    page.rows(FIGURES, top=320)
    page.rules(208, 224, 274, 308, 324, 374)
    assert [table.rows for table in page.read()[0]] == [FIGURES, FIGURES]


def test_a_caption_and_notes_inside_the_frame_are_no_rows(page):
    page.lines(["Table 2. Dues by port"], 100, 204)
    page.lines(["Note: in crowns"], 100, page.rows(FIGURES))
    page.rules(192, 208, 224, 240, 256, 272, 288)
    page.walls(95, 380, top=192, bottom=288)
    page.walls(195, 295, top=208, bottom=272)
    assert page.read()[0][0].rows == FIGURES
    assert {"Table 2. Dues by port", "Note: in crowns"} < {block.text for block in page.blocks}


def test_a_last_row_alone_at_the_top_of_a_page_is_a_table(page):
    page.rows(FIGURES[1:2], top=72)
    page.rules(60, 76)
    page.walls(95, 195, 295, 380, top=60, bottom=76)
    assert page.read()[0][0].rows == FIGURES[1:2]


def tagger(rows):
    """Adds a structure tree: each cell is the next marked content, and spans as many rows as given."""

    def edit(path):
        writer, marks, cells = PdfWriter(clone_from=path), iter(range(99)), ArrayObject()
        sheet = writer.pages[0]

        def element(parent, kind, **entries):
            own = DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})
            own.update(
                {
                    NameObject("/S"): NameObject(kind),
                    NameObject("/P"): parent,
                    NameObject("/Pg"): sheet.indirect_reference,
                }
            )
            parent["/K"].append(reference := writer._add_object(own))
            return reference

        root = writer._add_object(DictionaryObject({NameObject("/K"): ArrayObject()}))
        table = element(root, "/Table", K=ArrayObject())
        for number, heights in enumerate(rows):
            row = element(table, "/TR", K=ArrayObject())
            for height in heights:
                span = DictionaryObject({NameObject("/RowSpan"): NumberObject(height)})
                cells.append(element(row, "/TD" if number else "/TH", K=NumberObject(next(marks)), A=span))
        parents = DictionaryObject({NameObject("/Nums"): ArrayObject([NumberObject(0), cells])})
        root.get_object()[NameObject("/ParentTree")] = parents
        root.get_object()[NameObject("/Type")] = NameObject("/StructTreeRoot")
        sheet[NameObject("/StructParents")] = NumberObject(0)
        writer.root_object[NameObject("/StructTreeRoot")] = root
        writer.root_object[NameObject("/MarkInfo")] = DictionaryObject(
            {NameObject("/Marked"): NumberObject(1)}
        )
        writer.write(path)

    return edit


def draw_marked(page, rows):
    marks = iter(range(99))
    for number, row in enumerate(rows):
        for text, left in zip(row, LEFTS, strict=False):
            if text:
                page.canvas.addLiteral(f"/TD <</MCID {next(marks)}>> BDC")
                page.lines([text], left, 220 + 16 * number)
                page.canvas.addLiteral("EMC")


def test_tags_state_cells_that_nothing_else_shows(page):
    draw_marked(page, [["Port", "Keeper"], ["Bergen", "Ada"], ["", "Bo"], ["Hull", "Cy"]])
    [table], doubted = page.read(tagger([[1, 1], [2, 1], [1], [1, 1]]))
    assert (spans(table), table.rows[2], doubted) == ({"Bergen": (2, 1)}, ["Bergen", "Bo"], False)


def test_tags_that_disagree_with_the_page_are_passed_over(page):
    rows = [*FIGURES[:2], ["", "9", "4.25"], FIGURES[3]]
    draw_marked(page, rows)
    assert page.read(tagger([[1, 1, 1], [1, 1, 1], [1, 1], [1, 1, 1]]))[0][0].rows == rows


def test_a_contents_page_is_read_across_and_is_no_table(page):
    entries = [
        ["1.1", "Boats", "3"],
        ["1.2", "Berths and dues", "8"],
        ["2", "Dredging", "15"],
        ["3", "Index", "40"],
    ]
    page.rows(entries, [100, 160, 480])
    assert page.read() == ([], False)
    assert [re.sub(r"[\\#]", "", block.text).strip() for block in page.blocks[-4:]] == list(
        map(" ".join, entries)
    )


def test_a_bar_chart_is_no_table(page):
    page.rules(*range(220, 341, 30))
    for number, y in enumerate(range(220, 341, 30)):
        page.lines([str(40 - 10 * number)], 100, y - 2)
    for left, height in ((150, 35), (210, 95), (270, 65), (330, 100)):
        page.fill(left, 340 - height, left + 30, 340, 0.4)
        page.lines([str(height // 3)], left + 8, 336 - height)
    assert page.read() == ([], False)


@pytest.mark.parametrize(
    ("rows", "lefts", "font"),
    [
        ([["SELECT", "name"], ["FROM", "boats"], ["WHERE", "moored"]], [100, 170], "Courier"),
        (
            [[f"{number}", f"Holm, A History of Hull, {number}0."] for number in range(25, 30)],
            [100, 150],
            "Helvetica",
        ),
        (
            [["x", "=", "a", "+", "1"], ["y", "=", "b", "+", "2"], ["z", "=", "c", "+", "3"]],
            range(100, 250, 30),
            "Helvetica",
        ),
    ],
    ids=["code", "notes", "equations"],
)
def test_other_text_in_columns_is_no_table(page, rows, lefts, font):
    page.rows(rows, lefts, font=font)
    assert page.read() == ([], "=" in rows[0])  # Signs this far apart are read down their columns.


@pytest.mark.parametrize("head", ["Helvetica", "Helvetica-Bold"])
@pytest.mark.parametrize(
    "columns",
    [
        [["Port", "Hull", "Cork", "Leith"], ["Keeper", "Ada", "Bo", "Cy"], ["Season", "May", "June", "May"]],
        [
            ["Option", "all", "quiet"],
            ["Meaning", "print each file as it is read", "print nothing but errors"],
        ],
    ],
    ids=len,
)
def test_words_in_rows_that_are_read_down_their_columns_are_doubted(page, columns, head):
    for left, (first, *rest) in zip(LEFTS, columns, strict=False):
        page.lines([first], left, 220, head)
        page.lines(rest, left, 234)
    assert page.read() == ([], True)


def test_a_table_of_long_phrases_with_no_rules_is_a_table(page):
    rows = [
        ["Risk to the northern quay wall", "What the board will do about it"],
        ["Silt builds up beside the ferry berth", "Dredge the basin every second winter"],
        ["The old crane may fail in a storm", "Replace the crane before next season"],
    ]
    page.rows(rows, [100, 300])
    [table], is_doubted = page.read()
    assert (table.rows, is_doubted) == (rows, True)


@pytest.mark.parametrize("heights", [(208, 224, 240, 256), (208, 224, 256)], ids=len)
def test_a_ruled_table_of_one_column_is_doubted(page, heights):
    page.rows([["Ports"], ["Bergen"], ["Hull"]], [100])
    page.rules(*heights, right=200)
    assert page.read()[1]


@pytest.mark.parametrize("seed", range(25))
def test_seeded_tables_come_back_cell_for_cell(page, seed):
    chance = random.Random(seed)

    def words(lines):
        return "\n".join(" ".join(chance.choices(WORDS, k=2)) for _ in range(lines)).capitalize()

    width = chance.randint(3, 5)
    lefts = range(80, 80 + 95 * width, 95)
    rows = [[words(1) for _ in lefts]] + [
        [words(chance.randint(1, 3)), *(f"{chance.uniform(0, 999):.1f}" for _ in lefts[1:])]
        for _ in range(chance.randint(3, 7))
    ]
    tops = [220]
    for row in rows:
        tops.append(page.rows([row], lefts, tops[-1], space=6))
    style = seed % 4
    borders = [top - 12 for top in tops]
    page.rules(*[[], [*borders[:2], borders[-1]], borders, borders][style], left=75, right=lefts[-1] + 90)
    page.walls(
        *[left - 5 for left in (*lefts, lefts.stop)] * (style == 3), top=borders[0], bottom=borders[-1]
    )
    [table], doubted = page.read()
    assert (table.rows, doubted) == (unwrapped(rows), False)


@pytest.mark.parametrize("seed", range(25))
def test_no_word_is_lost_or_doubled_however_the_text_lies(page, seed):
    chance = random.Random(seed)
    written = []
    for row in range(chance.randint(3, 10)):
        for column in (
            chance.sample(range(5), chance.randint(1, 5)) if seed % 2 else range(chance.randint(2, 5))
        ):
            written.append(f"{len(written) + 100}.5")
            page.lines(
                written[-1:],
                100 + 70 * column + chance.choice([0, 0, 35]) * (row % 2),
                220 + 24 * row + chance.choice([0, 0, 7]),
            )
    page.rules(*(208 + 24 * row for row in chance.sample(range(11), 4)), right=460)
    page.walls(
        *(95 + 70 * column for column in chance.sample(range(6), 3)), top=208, bottom=chance.randint(230, 450)
    )
    page.read()
    assert sorted(re.findall(r"\d{3}\.5", " ".join(block.text for block in page.blocks))) == written


def test_labels_that_the_rules_leave_out_keep_their_rows(page):
    rows = [*FIGURES, ["Leith", "3", "2.75"]]
    page.rows(rows)
    page.rules(208, 288)
    page.rules(224, 240, 256, 272, left=195)
    page.walls(95, 195, 295, 380, top=208, bottom=288)
    assert page.read()[0][0].rows == rows


def test_a_head_over_the_first_rule_and_a_wrapped_end_belong_to_the_table(page):
    rows = [*FIGURES[:3], ["Cork", "7", "Paid each year\nby all the owners"]]
    page.lines(["[In crowns]"], 210, 180)
    page.rows(rows)
    page.rules(224, 240, 256)
    assert page.read()[0][0].rows == unwrapped(rows)


def test_the_panels_of_a_cover_are_no_table(page):
    text = textwrap.wrap(paragraphs(2)[0], 40)
    page.lines(text, 100, 220)
    page.lines(["Harbour", "Trust"], 305, 220)
    page.lines(["Annual", "report"], 305, 300)
    page.rules(208, 360)
    page.rules(280, left=300)
    page.walls(95, 300, 380, top=208, bottom=360)
    assert page.read()[0] == []


def test_a_rule_drawn_column_by_column_is_one_rule_under_a_lone_heading(page):
    page.lines(["Year ended"], 280, 204, centred=True)
    page.rows([["", "2019", "2020", "2021"], *[["Dues", "1.5", "2.5", "3.5"]] * 3], [100, 210, 270, 330])
    for left in (195, 255, 315):
        page.rules(208, 224, left=left, right=left + 50)
    assert spans(page.read()[0][0]) == {"Year ended": (1, 3)}
